import { Controller, Delete, Get, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoute, IdParam, JsonBody, type JsonObject, type Page, QueryDto } from '../platform/index.js';
import { Admission, type Admitted } from './admission.js';
import { Binding } from './binding.dto.js';
import { Runs, RunsQuery } from './runs.service.js';

const BINDING = { runId: 'run-1', companyId: 'acme', agentId: 'agent-1', taskId: 'task-1' };
const ADMITTED = { runId: 'run-1', runToken: 'eyJhbGciOi…' };
const RUN = {
  ...BINDING,
  status: 'active',
  scope: 'standard',
  hosts: ['tracker'],
  receiptCount: 1,
};
const RECEIPT = { callId: 'call-1', apiOperationId: 'POST /projects', outcome: 'completed', status: 201 };

@ApiTags('Runs')
@Controller('admin/v1/runs')
export class RunsController {
  constructor(
    private readonly admission: Admission,
    private readonly runs: Runs,
  ) {}

  @Post()
  @AdminRoute({
    summary: 'Admit a run',
    description:
      'Start here. The `runToken` of the answer opens the `/runner` routes. Leave `runId` out to get a new one.',
    status: 201,
    returns: ADMITTED,
  })
  admit(@JsonBody(Binding, { example: BINDING }) binding: Binding): Promise<Admitted> {
    return this.admission.admit(binding);
  }

  @Get()
  @AdminRoute({ summary: 'List runs, newest first', returns: { items: [RUN], nextCursor: null } })
  list(@QueryDto(RunsQuery) query: RunsQuery): Promise<Page<JsonObject>> {
    return this.runs.list(query);
  }

  @Get(':runId')
  @AdminRoute({
    summary: 'Show a run and its receipts',
    returns: { ...RUN, resultJson: { receipts: [RECEIPT] } },
  })
  show(@IdParam('runId', 'run-1') runId: string): Promise<JsonObject> {
    return this.runs.describe(runId);
  }

  @Post(':runId/stop')
  @AdminRoute({
    summary: 'Stop a run; its very next call is refused',
    returns: { ...RUN, status: 'stopped' },
  })
  stop(@IdParam('runId', 'run-1') runId: string): Promise<JsonObject> {
    return this.runs.stop(runId);
  }

  @Post(':runId/restart')
  @AdminRoute({ summary: 'Give an active run a fresh token and revoke its older ones', returns: ADMITTED })
  restart(@IdParam('runId', 'run-1') runId: string): Promise<Admitted> {
    return this.runs.restart(runId);
  }

  @Delete(':runId')
  @AdminRoute({
    summary: 'Delete a run with its receipts and history',
    description: 'Its snapshots, reservations, audit records and unresolved writes stay.',
    status: 204,
  })
  delete(@IdParam('runId', 'run-1') runId: string): Promise<void> {
    return this.runs.delete(runId);
  }
}
