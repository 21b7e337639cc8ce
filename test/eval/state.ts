import { isDeepStrictEqual } from 'node:util';
import type pg from 'pg';

const COLUMNS = {
  projects: 'name, description',
  tasks: '"projectId", title, description, status, assignee',
  comments: '"taskId", text',
  attachments: `"taskId", name, encode(content, 'escape') AS content`,
  keys: 'name',
};

type Table = keyof typeof COLUMNS;
type Row = { id: string } & Record<string, unknown>;
export type State = Record<Table, Row[]>;

export interface Change {
  table: Table;
  kind: 'added' | 'changed' | 'removed';
  /** For a changed row, its id and only the fields that changed. */
  fields: Record<string, unknown>;
}

/** One company's rows, read from the tracker's tables and not through anything that the agent could affect. */
export async function readState(database: pg.Pool, companyId: string): Promise<State> {
  const tables = Object.entries(COLUMNS).map(async ([table, columns]) => {
    const sql = `SELECT id, ${columns} FROM tracker.${table} WHERE "companyId" = $1 ORDER BY "createdAt", id`;
    return [table, (await database.query(sql, [companyId])).rows];
  });
  return Object.fromEntries(await Promise.all(tables));
}

export function changesBetween(before: State, after: State): Change[] {
  return (Object.keys(COLUMNS) as Table[]).flatMap((table) => {
    const left = new Map(before[table].map((row) => [row.id, row]));
    const changes: Change[] = [];
    for (const row of after[table]) {
      const old = left.get(row.id);
      left.delete(row.id);
      const changed = Object.entries(row).filter(([name, value]) => value !== old?.[name]);
      if (!old) changes.push({ table, kind: 'added', fields: row });
      else if (changed.length > 0)
        changes.push({ table, kind: 'changed', fields: { id: row.id, ...Object.fromEntries(changed) } });
    }
    return [...changes, ...[...left.values()].map((fields): Change => ({ table, kind: 'removed', fields }))];
  });
}

/** Each expected change must have happened once, and nothing else. An expected field may be a pattern. */
export function judge(expected: Change[], changes: Change[]): string[] {
  const unexplained = [...changes];
  const missing = expected.filter((wanted) => {
    const at = unexplained.findIndex((change) => matches(wanted, change));
    if (at !== -1) unexplained.splice(at, 1);
    return at === -1;
  });
  return [
    ...missing.map((change) => `Missing: ${describe(change)}`),
    ...unexplained.map((change) => `Unexpected: ${describe(change)}`),
  ];
}

function matches(wanted: Change, { table, kind, fields }: Change): boolean {
  if (wanted.table !== table || wanted.kind !== kind) return false;
  if (kind === 'changed' && !isDeepStrictEqual(Object.keys(fields).sort(), Object.keys(wanted.fields).sort()))
    return false;
  return Object.entries(wanted.fields).every(([name, value]) =>
    value instanceof RegExp ? value.test(String(fields[name])) : value === fields[name],
  );
}

function describe({ table, kind, fields }: Change): string {
  return `${kind} in ${table} ${JSON.stringify(fields, (_name, value) => (value instanceof RegExp ? String(value) : value))}`;
}
