import { Controller, Delete, Get, Patch, Post, Put } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoute, IdParam, JsonBody, type JsonObject, type Page, QueryDto } from '../../platform/index.js';
import { ConnectionChange, ConnectionQuery, GrantChange, NewConnection } from './connection.dto.js';
import { Connections } from './connections.service.js';

const ID = 'openai-main';
const GRANT = { audience: ['user-1'], agentIds: ['agent-1'] };
const NEW_CONNECTION = { id: ID, provider: 'openai', method: 'api_key', key: 'sk-replace-me', grant: GRANT };
const CONNECTION = {
  id: ID,
  connectionId: ID,
  companyId: 'acme',
  name: null,
  provider: 'openai',
  method: 'api_key',
  hasKey: true,
  customRouting: false,
  grant: { ...GRANT, revoked: false },
  createdAt: '2026-01-01T12:00:00.000Z',
};

@ApiTags('Connections')
@Controller('admin/v1/companies/:companyId/connections')
export class ConnectionsController {
  constructor(private readonly connections: Connections) {}

  @Post()
  @AdminRoute({ summary: 'Add a model connection', status: 201, returns: CONNECTION })
  create(
    @IdParam('companyId', 'acme') companyId: string,
    @JsonBody(NewConnection, { example: NEW_CONNECTION }) given: NewConnection,
  ): Promise<JsonObject> {
    return this.connections.create(companyId, given);
  }

  @Get()
  @AdminRoute({ summary: "List a company's connections", returns: { items: [CONNECTION], nextCursor: null } })
  list(
    @IdParam('companyId', 'acme') companyId: string,
    @QueryDto(ConnectionQuery) query: ConnectionQuery,
  ): Promise<Page<JsonObject>> {
    return this.connections.list(companyId, query);
  }

  @Get(':connectionId')
  @AdminRoute({ summary: 'Show a connection, without its key', returns: CONNECTION })
  show(
    @IdParam('companyId', 'acme') companyId: string,
    @IdParam('connectionId', ID) id: string,
  ): Promise<JsonObject> {
    return this.connections.show({ companyId, id });
  }

  @Patch(':connectionId')
  @AdminRoute({ summary: "Change a connection's key, routing or grant", returns: CONNECTION })
  change(
    @IdParam('companyId', 'acme') companyId: string,
    @IdParam('connectionId', ID) id: string,
    @JsonBody(ConnectionChange, { example: { key: 'sk-rotated' } }) given: ConnectionChange,
  ): Promise<JsonObject> {
    return this.connections.change({ companyId, id }, given);
  }

  @Delete(':connectionId')
  @AdminRoute({ summary: 'Delete a connection and its key', status: 204 })
  remove(
    @IdParam('companyId', 'acme') companyId: string,
    @IdParam('connectionId', ID) id: string,
  ): Promise<void> {
    return this.connections.remove({ companyId, id });
  }

  @Put(':connectionId/grant')
  @AdminRoute({ summary: "Replace a connection's grant", returns: CONNECTION })
  grant(
    @IdParam('companyId', 'acme') companyId: string,
    @IdParam('connectionId', ID) id: string,
    @JsonBody(GrantChange, { example: GRANT }) { audience = [], agentIds = [], revoked = false }: GrantChange,
  ): Promise<JsonObject> {
    return this.connections.change({ companyId, id }, { grant: { audience, agentIds, revoked } });
  }

  @Delete(':connectionId/grant')
  @AdminRoute({
    summary: "Revoke a connection's grant",
    returns: { ...CONNECTION, grant: { ...GRANT, revoked: true } },
  })
  revoke(
    @IdParam('companyId', 'acme') companyId: string,
    @IdParam('connectionId', ID) id: string,
  ): Promise<JsonObject> {
    return this.connections.change({ companyId, id }, { grant: { revoked: true } });
  }
}
