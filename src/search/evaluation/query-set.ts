import * as z from 'zod';
import { DEFAULT_LIMITS, StartError } from '../../../config/index.js';
import { readText, splitId } from '../../catalog/index.js';

const SHAPE = '{"query": "create a task", "expected": ["POST /tasks"], "match": "any"}';

const id = z.string().transform((text) => splitId(text).join(' '));
const labelledQuery = z.object({
  query: z.string().trim().min(1),
  /** Empty for a request that the API has no operation for. */
  expected: z.union([id.transform((only) => [only]), z.array(id)]),
  /** With `any`, one expected operation is enough; with `all`, each counts. */
  match: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['any', 'all']))
    .default('any'),
  /** Any label, by which the figures are also broken down. */
  kind: z.string().optional(),
});

export type LabelledQuery = z.output<typeof labelledQuery>;

/** Reads one JSON object a line. Throws a `StartError` that names the line. */
export async function readQuerySet(file: string): Promise<LabelledQuery[]> {
  const lines = (await readText(file, DEFAULT_LIMITS)).split(/\r\n?|\n/);
  const queries = lines.flatMap((line, at) =>
    line.trim() === '' ? [] : readLine(line, `${file}: line ${at + 1}`),
  );
  if (queries.length === 0)
    throw new StartError(`${file}: has no queries. Write each on a line, as ${SHAPE}.`);
  return queries;
}

function readLine(line: string, where: string): LabelledQuery {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new StartError(`${where} is not JSON. Write each query on one line, as ${SHAPE}.`);
  }
  const { data, error } = labelledQuery.safeParse(value);
  if (data) return data;
  const key = error.issues[0]?.path[0];
  const fault = key === undefined ? 'is not an object' : `has a missing or wrong "${String(key)}"`;
  throw new StartError(`${where} ${fault}. Write it as ${SHAPE}; "match" is any or all.`);
}
