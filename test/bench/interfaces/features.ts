import { randomUUID } from 'node:crypto';
import type { Reply } from '../../support/index.js';

type Result = Reply['body'];
export type Call = (tool: string, args: object) => Promise<Result>;

/** One use of a feature: a tool's call, and the command that does the same where there is one. */
export interface Use {
  tool: string;
  args: object;
  command?: { script: string; flags?: string[] } | { words: string[] };
  isRight(result: Result): boolean;
}

export interface Feature {
  /** With a place for the size. */
  name: string;
  sizes: [small: number, large: number];
  /** Whatever it calls is not timed. */
  prepare(size: number, call: Call): Use | Promise<Use>;
}

export const OPERATIONS = [
  'GET /tasks',
  'GET /accounts',
  'GET /archive',
  'POST /notes',
  'GET /tasks/{id}',
  'PATCH /tasks/{id}',
];

const callApi = (args: object, isRight: Use['isRight']): Use => ({
  tool: 'call_api',
  args: { host: 'api', ...args },
  command: { script: `await api.call(${JSON.stringify({ host: 'api', ...args })});` },
  isRight: (result) => result.ok && isRight(result),
});

const runScript = (code: string, isRight: Use['isRight'], plan = false): Use => ({
  tool: 'run_script',
  args: { code, plan },
  command: { script: code, flags: plan ? ['--plan'] : [] },
  isRight,
});

const tasks = (count: number) => ({ host: 'api', operationId: 'GET /tasks', query: { count } });
const saved = async (count: number, call: Call) => (await call('save_api_response', tasks(count))).artifact;
const forEachTask = (count: number, request: string) =>
  `for (let id = 0; id < ${count}; id++) await api.host('api').${request};`;
const renaming = (count: number) => forEachTask(count, `patch('/tasks/' + id, { title: '${randomUUID()}' })`);
const holds = ({ data, artifact }: Result, count: number) =>
  data?.length === count || artifact.byteSize > 10 * count;

/** The large size is measured with GitHub's catalog beside the host's own. */
export const FEATURES: Feature[] = [
  {
    name: 'A search of # operations',
    sizes: [OPERATIONS.length, 1200],
    prepare: () => ({
      tool: 'search_api',
      args: { query: 'list the tasks' },
      command: { words: ['catalog', 'search', 'list the tasks'] },
      isRight: ({ results }) => results.length > 0,
    }),
  },
  {
    name: 'A read of # items',
    sizes: [10, 50_000],
    prepare: (count) => callApi(tasks(count), (result) => holds(result, count)),
  },
  {
    name: 'A table of # items',
    sizes: [10, 50_000],
    prepare: (count) =>
      callApi({ ...tasks(count), select: ['id', 'title'], table: true }, ({ rows, data, artifact }) =>
        Boolean(artifact ?? (rows ?? data.rows).length === count),
      ),
  },
  {
    name: 'A walk of # pages',
    sizes: [2, 200],
    prepare: (pages) =>
      callApi(
        { operationId: 'GET /archive', query: { count: pages * 100 }, pages },
        (result) => result.pagination.hasMore === false && holds(result, pages * 100),
      ),
  },
  {
    name: 'A read of # secrets',
    sizes: [2, 2000],
    prepare: (count) =>
      callApi({ operationId: 'GET /accounts', query: { count } }, (result) =>
        JSON.stringify(result).includes('hw-secret-'),
      ),
  },
  {
    name: 'A write of # bytes',
    sizes: [100, 2_000_000],
    prepare(bytes) {
      const request = { operationId: 'POST /notes', body: { text: randomUUID().padEnd(bytes, '.') } };
      const script = `await api.host('api').post('/notes', { text: crypto.randomUUID().padEnd(${bytes}, '.') });`;
      return { ...callApi(request, ({ data }) => data.id === 1), command: { script } };
    },
  },
  {
    name: 'A query of # stored items',
    sizes: [10, 50_000],
    prepare: async (count, call) => ({
      tool: 'query_artifact',
      args: { artifactId: (await saved(count, call)).artifactId, where: { id: count - 1 } },
      isRight: ({ matched }) => matched === 1,
    }),
  },
  {
    name: 'An install of # stored items',
    sizes: [10, 50_000],
    async prepare(count, call) {
      const { artifactId, byteSize, sha256 } = await saved(count, call);
      const args = { artifactId, byteSize, sha256, destination: `${randomUUID()}.json` };
      return { tool: 'download_artifact', args, isRight: ({ ok }) => ok };
    },
  },
  {
    name: 'A script of # reads',
    sizes: [2, 200],
    prepare: (count) =>
      runScript(forEachTask(count, `get('/tasks/' + id)`), ({ counts }) => counts.reads === count),
  },
  {
    name: 'A plan of # changes',
    sizes: [2, 200],
    prepare: (count) => runScript(renaming(count), ({ plan }) => plan.writes === count, true),
  },
  {
    name: 'A script of # changes',
    sizes: [2, 200],
    prepare: (count) => runScript(renaming(count), ({ counts }) => counts.writes === count),
  },
  {
    name: 'An undo of # changes',
    sizes: [2, 200],
    async prepare(count, call) {
      const { undoId } = await call('run_script', { code: renaming(count) });
      return {
        tool: 'undo',
        args: { undoId },
        command: { words: ['undo', undoId, '--yes'] },
        isRight: ({ undone }) => undone === count,
      };
    },
  },
];
