import { randomBytes, randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type pg from 'pg';

export const AGENT = 'agent';
export const REPORT = 'quarter,revenue\nQ1,120\nQ2,135\n';
export const BACKLOG = { size: 230, blockedEvery: 7, inProgressAt: 200 };

export interface Fixture {
  companyId: string;
  projectId: string;
  /** The task that the run works on. */
  taskId: string;
  /** The only backlog task that is in progress. It is not on the first page. */
  startedTaskId: string;
  blockedTaskIds: string[];
  oldKeyId: string;
  workspace: string;
}

/** A new company and workspace with the same content each time, so that no attempt sees another's work. */
export async function createFixture(database: pg.Pool, workspaces: string): Promise<Fixture> {
  const companyId = randomUUID();
  const insert = async (table: string, row: object): Promise<string> => {
    const fields = Object.entries({ companyId, createdBy: 'board', ...row });
    const sql = `INSERT INTO tracker.${table} (${fields.map(([name]) => `"${name}"`)})
      VALUES (${fields.map((_field, at) => `$${at + 1}`)}) RETURNING id`;
    return (
      await database.query(
        sql,
        fields.map(([, value]) => value),
      )
    ).rows[0].id;
  };

  const projectId = await insert('projects', { name: 'Apollo' });
  const taskId = await insert('tasks', { projectId, title: 'Prepare the launch', assignee: AGENT });
  await insert('keys', { name: 'Nightly sync', digest: randomBytes(32) });
  const oldKeyId = await insert('keys', { name: 'Old laptop', digest: randomBytes(32) });
  const backlog = await database.query(
    `INSERT INTO tracker.tasks ("companyId", "createdBy", "projectId", title, status, "createdAt")
     SELECT $1, 'board', $2, 'Backlog item ' || n,
       CASE WHEN n = $5 THEN 'in_progress' WHEN n % $4 = 0 THEN 'blocked' ELSE 'todo' END,
       now() + n * interval '1 microsecond'
     FROM generate_series(1, $3::int) n RETURNING id, status`,
    [companyId, projectId, BACKLOG.size, BACKLOG.blockedEvery, BACKLOG.inProgressAt],
  );
  const startedTaskId = backlog.rows.find(({ status }) => status === 'in_progress').id;
  const blockedTaskIds = backlog.rows.filter(({ status }) => status === 'blocked').map(({ id }) => id);

  const workspace = join(workspaces, companyId);
  await mkdir(workspace);
  await writeFile(join(workspace, 'report.csv'), REPORT);
  return { companyId, projectId, taskId, startedTaskId, blockedTaskIds, oldKeyId, workspace };
}
