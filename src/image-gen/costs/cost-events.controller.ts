import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import {
  AdminRoute,
  Database,
  IdField,
  type JsonObject,
  listPage,
  type Page,
  PageQuery,
  QueryDto,
} from '../../platform/index.js';
import { CostEvent } from './cost-event.entity.js';

const EXAMPLE = {
  id: '0b1f6f0e-5a1c-4d5e-9c59-3f2a7c1d8e44',
  companyId: 'acme',
  agentId: 'agent-1',
  taskId: 'task-1',
  runId: 'run-1',
  callId: 'call-1',
  connectionId: 'openai-main',
  provider: 'openai',
  model: 'gpt-image-2',
  billingType: 'metered_api',
  costStatus: 'estimated',
  costUsd: '0.05278',
  rateCard: '2026-11',
  inputTokens: 20,
  outputTokens: 1756,
  confirmed: true,
  createdAt: '2026-12-01T12:00:00.000Z',
};

class CostQuery extends PageQuery {
  @IdField({ optional: true }) companyId?: string;
  @IdField({ optional: true }) agentId?: string;
  @IdField({ optional: true }) taskId?: string;
  @IdField({ optional: true }) runId?: string;
  @IdField({ optional: true }) connectionId?: string;
}

@ApiTags('Connections')
@Controller('admin/v1/cost-events')
export class CostEventsController {
  constructor(private readonly database: Database) {}

  @Get()
  @AdminRoute({ summary: 'List cost events, newest first', returns: { items: [EXAMPLE], nextCursor: null } })
  list(@QueryDto(CostQuery) query: CostQuery): Promise<Page<JsonObject>> {
    const { companyId, agentId, taskId, runId, connectionId } = query;
    return listPage(this.database.manager.getRepository(CostEvent), query, {
      where: { companyId, agentId, taskId, runId, connectionId },
      view: ({ seq: _seq, ...event }) => event,
    });
  }
}
