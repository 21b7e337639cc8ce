import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Page } from '../database/paging.js';
import { QueryDto } from '../http/parameters.js';
import { AdminRoute } from '../http/route.js';
import type { JsonObject } from '../json.js';
import { AuditLog, AuditQuery } from './audit-log.js';

const EXAMPLE = {
  id: 7,
  action: 'runner.api_called',
  companyId: 'acme',
  runId: 'run-1',
  agentId: 'agent-1',
  createdAt: '2026-01-01T12:00:00.000Z',
  callId: 'call-1',
  apiOperationId: 'POST /projects',
  status: 201,
  outcome: 'completed',
};

@ApiTags('Audit')
@Controller('admin/v1/audit')
export class AuditController {
  constructor(private readonly audit: AuditLog) {}

  @Get()
  @AdminRoute({
    summary: 'List audit records, newest first',
    returns: { items: [EXAMPLE], nextCursor: null },
  })
  list(@QueryDto(AuditQuery) query: AuditQuery): Promise<Page<JsonObject>> {
    return this.audit.list(query);
  }
}
