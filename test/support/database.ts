import { randomBytes } from 'node:crypto';
import { chmodSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';

/** Runs one statement on a connection of its own. */
export async function sql(url: string, text: string, parameters?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, parameters)).rows;
  } finally {
    await client.end();
  }
}

/** The address of a new database on the test run's PostgreSQL. It is empty, unless it is a copy of `migrated`. */
export async function createDatabase(template: 'template1' | 'migrated' = 'template1'): Promise<string> {
  const url = new URL(process.env.TEST_POSTGRES_URL!);
  const name = `test_${randomBytes(6).toString('hex')}`;
  await sql(url.href, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  url.pathname = name;
  return url.href;
}

/** Every row of every table as text, with bytes also read as they are, to search for what must not be stored. */
export async function dumpDatabase(url: string): Promise<string> {
  const tables = await sql(url, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  let dump = '';
  for (const { tablename } of tables) {
    for (const row of await sql(url, `SELECT * FROM "${tablename}"`)) {
      const values = Object.values(row).map((value) =>
        Buffer.isBuffer(value) ? value.toString('latin1') : value,
      );
      dump += `${tablename} ${JSON.stringify(values)}\n`;
    }
  }
  return dump;
}

/** A folder that is removed when the test run ends. As root, PostgreSQL's user can pass through it. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(process.env.TEST_FOLDER!, 'folder-'));
  chmodSync(folder, 0o711);
  return folder;
}
