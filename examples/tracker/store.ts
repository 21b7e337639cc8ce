import {
  Inject,
  Injectable,
  Logger,
  NotFoundException,
  type OnApplicationShutdown,
  type OnModuleInit,
} from '@nestjs/common';
import pg from 'pg';
import { OPTIONS, type TrackerOptions } from './options.js';

const ROW = `id text PRIMARY KEY DEFAULT gen_random_uuid(), "companyId" text NOT NULL,
  "createdBy" text NOT NULL, "createdAt" timestamptz NOT NULL DEFAULT now()`;

// One batch is one transaction, so the lock makes processes that start together take turns.
const SCHEMA = `
  SELECT pg_advisory_xact_lock(hashtextextended('tracker schema', 0));
  CREATE SCHEMA IF NOT EXISTS tracker;
  CREATE TABLE IF NOT EXISTS tracker.projects (${ROW}, name text NOT NULL, description text);
  CREATE TABLE IF NOT EXISTS tracker.tasks (${ROW},
    "projectId" text NOT NULL REFERENCES tracker.projects ON DELETE CASCADE,
    title text NOT NULL, description text, status text NOT NULL DEFAULT 'todo', assignee text);
  CREATE TABLE IF NOT EXISTS tracker.comments (${ROW},
    "taskId" text NOT NULL REFERENCES tracker.tasks ON DELETE CASCADE, text text NOT NULL);
  CREATE TABLE IF NOT EXISTS tracker.attachments (${ROW},
    "taskId" text NOT NULL REFERENCES tracker.tasks ON DELETE CASCADE,
    name text NOT NULL, "contentType" text NOT NULL, content bytea NOT NULL);
  CREATE TABLE IF NOT EXISTS tracker.keys (${ROW}, name text NOT NULL, digest bytea NOT NULL UNIQUE)`;

@Injectable()
export class Store implements OnModuleInit, OnApplicationShutdown {
  private readonly pool: pg.Pool;

  constructor(@Inject(OPTIONS) { databaseUrl }: TrackerOptions) {
    this.pool = new pg.Pool({ connectionString: databaseUrl, max: 5 });
    this.pool.on('error', (error) => Logger.warn(`Lost an idle connection: ${error.message}`, 'Tracker'));
  }

  async onModuleInit(): Promise<void> {
    await this.pool.query(SCHEMA);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.pool.end();
  }

  async all<Row extends object>(sql: string, values: unknown[]): Promise<Row[]> {
    return (await this.pool.query<Row>(sql, values)).rows;
  }

  /** The first row, else 404. Another company's row looks just like one that does not exist. */
  async one<Row extends object>(noun: string, sql: string, values: unknown[]): Promise<Row> {
    const [row] = await this.all<Row>(sql, values);
    if (!row) throw new NotFoundException(`There is no such ${noun}.`);
    return row;
  }
}
