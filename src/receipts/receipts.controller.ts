import { Controller, Get, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoute, IdParam, type JsonObject, type Page, QueryDto } from '../platform/index.js';
import { Claims, type RunClaims, RunnerRoute } from '../runs/index.js';
import { type CallStatus, CallStatuses } from './call-statuses.js';
import { UnknownWrites, UnknownWritesQuery } from './unknown-writes.js';

const CALL = { callId: 'call_api-1', tool: 'call_api', apiOperationId: 'POST /projects' };
const UNKNOWN_WRITE = {
  runId: 'run-1',
  ...CALL,
  host: 'tracker',
  target: 'POST http://127.0.0.1:4000/projects',
  outcome: 'unknown',
  status: 502,
  resolvedAt: null,
};

@ApiTags('Receipts')
@Controller()
export class ReceiptsController {
  constructor(
    private readonly statuses: CallStatuses,
    private readonly unknownWrites: UnknownWrites,
  ) {}

  @Get('runner/v1/calls/:callId')
  @RunnerRoute({
    summary: 'Ask what became of a write, also after the run has ended',
    returns: { ...CALL, outcome: 'completed', status: 201 },
  })
  status(@Claims() claims: RunClaims, @IdParam('callId', 'call_api-1') callId: string): Promise<CallStatus> {
    return this.statuses.of(claims, callId);
  }

  @Get('admin/v1/unknown-writes')
  @AdminRoute({
    summary: 'List the writes whose outcome is unknown, with their targets',
    returns: { items: [UNKNOWN_WRITE], nextCursor: null },
  })
  list(@QueryDto(UnknownWritesQuery) query: UnknownWritesQuery): Promise<Page<JsonObject>> {
    return this.unknownWrites.list(query);
  }

  @Post('admin/v1/runs/:runId/calls/:callId/resolve')
  @AdminRoute({
    summary: 'Mark an unknown write as resolved',
    description: 'Look at the host first. After this, the same write may be sent under a new call id.',
    returns: { ...UNKNOWN_WRITE, resolvedAt: '2026-01-01T12:00:00.000Z' },
  })
  resolve(
    @IdParam('runId', 'run-1') runId: string,
    @IdParam('callId', 'call_api-1') callId: string,
  ): Promise<JsonObject> {
    return this.unknownWrites.resolve(runId, callId);
  }
}
