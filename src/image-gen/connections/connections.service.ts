import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  AuditLog,
  Database,
  invalidArguments,
  type JsonObject,
  listPage,
  type Page,
  Problem,
  type Queryable,
  quoted,
  Sealer,
} from '../../platform/index.js';
import type { ConnectionChange, ConnectionQuery, NewConnection } from './connection.dto.js';
import { Connection } from './connection.entity.js';

type ConnectionKey = Pick<Connection, 'companyId' | 'id'>;

@Injectable()
export class Connections {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly audit: AuditLog,
  ) {}

  find(companyId: string, id: string): Promise<Connection | null> {
    return this.database.manager.findOneBy(Connection, { companyId, id });
  }

  openKey(connection: Connection): string | undefined {
    return connection.sealedKey ? this.sealer.open(connection.sealedKey, sealContext(connection)) : undefined;
  }

  list(companyId: string, query: ConnectionQuery): Promise<Page<JsonObject>> {
    const [provider, method] = [query.provider?.toLowerCase(), query.method?.toLowerCase()];
    const repository = this.database.manager.getRepository(Connection);
    return listPage(repository, query, { where: { companyId, provider, method }, view });
  }

  async show(where: ConnectionKey, within: Queryable = this.database): Promise<JsonObject> {
    const connection = await within.manager.findOneBy(Connection, where);
    if (connection) return view(connection);
    throw notFound(where);
  }

  create(companyId: string, given: NewConnection): Promise<JsonObject> {
    const where = { companyId, id: either(given, 'id', 'connectionId') ?? randomUUID() };
    const [provider, method] = [given.provider.toLowerCase(), given.method.toLowerCase()];
    const columns = this.columnsOf(where, given);
    if (method === 'api_key' && !columns.sealedKey)
      throw invalidArguments('"key" is required with the method api_key.');
    return this.database.transaction(async (transaction) => {
      const created = await transaction.query(
        `INSERT INTO runner_connections (company_id, id, provider, method) VALUES ($1, $2, $3, $4)
         ON CONFLICT DO NOTHING RETURNING id`,
        [companyId, where.id, provider, method],
      );
      if (created.length > 0) return this.apply('admin.connection_created', where, columns, transaction);
      throw Problem.of(
        'connection_conflict',
        `The connection ${quoted(where.id)} exists. Change it with PATCH, or use another id.`,
      );
    });
  }

  change(where: ConnectionKey, given: ConnectionChange): Promise<JsonObject> {
    const columns = this.columnsOf(where, given);
    return this.database.transaction((transaction) =>
      this.apply('admin.connection_changed', where, columns, transaction),
    );
  }

  remove(where: ConnectionKey): Promise<void> {
    return this.database.transaction(async (transaction) => {
      const { affected } = await transaction.manager.delete(Connection, where);
      if (!affected) throw notFound(where);
      await this.audit.record('admin.connection_deleted', where, { connectionId: where.id }, transaction);
    });
  }

  private async apply(
    action: string,
    where: ConnectionKey,
    columns: Partial<Connection>,
    transaction: Queryable,
  ): Promise<JsonObject> {
    const changed = Object.keys(columns);
    if (changed.length > 0) await transaction.manager.update(Connection, where, columns);
    await this.audit.record(
      action,
      where,
      { connectionId: where.id, changed, revoked: columns.revoked },
      transaction,
    );
    return this.show(where, transaction);
  }

  private columnsOf(where: ConnectionKey, given: ConnectionChange): Partial<Connection> {
    const key = either(given, 'key', 'apiKey')?.trim();
    if (key !== undefined && !/^[\x21-\x7e]+$/.test(key)) {
      throw invalidArguments('"key" must be the key alone: ASCII, with no space or line break inside.');
    }
    const sealedKey = key && this.sealer.seal(key, sealContext(where));
    const columns = { name: given.name, customRouting: given.customRouting, sealedKey, ...given.grant };
    return Object.fromEntries(Object.entries(columns).filter(([, value]) => value !== undefined));
  }
}

function sealContext({ companyId, id }: ConnectionKey): string[] {
  return ['connection', companyId, id];
}

function either<Name extends string>(
  given: Partial<Record<NoInfer<Name>, string>>,
  name: Name,
  otherName: Name,
): string | undefined {
  const [one, other] = [given[name], given[otherName]];
  if (one === undefined || other === undefined || one === other) return one ?? other;
  throw invalidArguments(`"${name}" and "${otherName}" are the same field. Send only one.`);
}

function notFound({ id }: ConnectionKey): Problem {
  return Problem.of('connection_not_found', `This company has no connection ${quoted(id)}.`);
}

function view(connection: Connection): JsonObject {
  const { id, companyId, name, provider, method, customRouting, audience, agentIds, revoked, createdAt } =
    connection;
  return {
    id,
    connectionId: id,
    companyId,
    name,
    provider,
    method,
    hasKey: connection.sealedKey !== null,
    customRouting,
    grant: { audience, agentIds, revoked },
    createdAt,
  };
}
