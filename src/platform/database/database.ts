import { createHash } from 'node:crypto';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { InjectDataSource } from '@nestjs/typeorm';
import type { Pool } from 'pg';
import { DataSource, type EntityManager } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { DATA_SOURCE } from '../../../config/index.js';
import { DatabaseServer } from './database-server.js';
import { databaseUnavailable, isDatabaseOutage } from './outage.js';

/** SQL that each connection plans once; for what runs on every call. */
export interface Statement {
  name: string;
  text: string;
}

export function prepared(text: string): Statement {
  return { name: createHash('sha256').update(text).digest('hex').slice(0, 16), text };
}

/** Runs SQL and gives the rows, also those of `UPDATE` and `DELETE … RETURNING`. */
export interface Queryable {
  query<Row = unknown>(sql: string, parameters?: unknown[]): Promise<Row[]>;
  /** For entities. */
  readonly manager: EntityManager;
}

/** Hatchway's connection. An outage surfaces as the 503 `database_unavailable`. */
@Injectable()
export class Database implements Queryable, OnApplicationShutdown {
  private readonly pool: Pool;

  constructor(
    @InjectDataSource(DATA_SOURCE) private readonly dataSource: DataSource,
    private readonly server: DatabaseServer,
  ) {
    this.pool = (dataSource.driver as PostgresDriver).master as Pool;
  }

  get manager(): EntityManager {
    return this.dataSource.manager;
  }

  async query<Row = unknown>(sql: string | Statement, parameters: unknown[] = []): Promise<Row[]> {
    try {
      const statement = typeof sql === 'string' ? { text: sql } : sql;
      return (await this.pool.query({ ...statement, values: parameters })).rows as Row[];
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** Commits unless `work` throws. No network call belongs inside. */
  async transaction<Result>(work: (transaction: Queryable) => Promise<Result>): Promise<Result> {
    try {
      return await this.dataSource.transaction((manager) =>
        work({
          manager,
          query: async <Row>(sql: string, parameters?: unknown[]) =>
            (await manager.queryRunner!.query(sql, parameters, true)).records as Row[],
        }),
      );
    } catch (error) {
      throw this.explain(error);
    }
  }

  async onApplicationShutdown(): Promise<void> {
    if (this.dataSource.isInitialized) await this.dataSource.destroy();
    await this.server.release();
  }

  private explain(error: unknown): unknown {
    if (!isDatabaseOutage(error)) return error;
    this.server.revive();
    return databaseUnavailable();
  }
}
