import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import {
  built,
  createDatabase,
  eventually,
  startHost,
  startProcess,
  temporaryFolder,
} from '../support/index.js';
import { type Figure, median } from './figure.js';
import { timed } from './measure.js';

const STARTS = 9;
const ROUNDS = 15;
const CALLS_PER_ROUND = 200;
const READ = { operationId: 'GET /items' };
let written = 0;

/** `hatchway mcp` as it is shipped, with its embedded database, against a bare server on the same SDK. */
export default async function stdio(): Promise<Figure[]> {
  execFileSync('npm', ['run', 'prepare'], { stdio: 'ignore' });
  const document = await startHost(['GET /items', 'POST /items']);
  await document.close();
  const host = startProcess([built('test/bench/calls/host.ts')]);
  const [url] = await host.printed(/http:\S+/);
  const dataDir = temporaryFolder();
  const flags = ['--openapi', document.settings.openapi, '--base-url', url, '--token-env', 'TOKEN'];
  const programs = {
    bare: [built('test/bench/stdio/bare-server.ts'), url],
    hatchway: [resolve('dist/src/cli/main.js'), 'mcp', ...flags],
  };
  const env = { HATCHWAY_DATA_DIR: dataDir, TOKEN: 'a-credential-to-look-for-in-each-answer' };
  const start = async (args: string[]) => {
    const { seconds, result } = await timed(() => firstResult(args, env));
    await result.close();
    // Each later start has to start the database too, as when a person opens their client again.
    await eventually(() => !existsSync(join(dataDir, 'postgres/server/data/postmaster.pid')));
    return seconds * 1000;
  };

  try {
    const firstStart = await start(programs.hatchway);
    const starts = [];
    for (let round = 0; round < STARTS; round++)
      starts.push([await start(programs.bare), await start(programs.hatchway)]);

    const [bare, hatchway, querying] = [
      await firstResult(programs.bare, env),
      await firstResult(programs.hatchway, env),
      await firstResult([...programs.bare, await createDatabase('migrated')], env),
    ];
    const write = () => ({ operationId: 'POST /items', body: { title: `Task ${++written}` } });
    const calls = [];
    for (let round = 0; round < ROUNDS; round++) {
      calls.push([
        await typicalMs(bare, () => READ),
        await typicalMs(hatchway, () => READ),
        await typicalMs(hatchway, write),
        await typicalMs(querying, () => READ),
      ]);
    }
    await Promise.all([bare.close(), hatchway.close(), querying.close()]);

    const ms = (name: string, rounds: number[][], at: number) => ({
      name,
      value: median(rounds.map((round) => round[at])),
      unit: 'ms',
    });
    const ratio = (name: string, rounds: number[][], at: number, atMost?: number) => ({
      name,
      value: median(rounds.map((round) => round[at] / round[0])),
      unit: 'x',
      atMost,
    });
    return [
      ms('Bare server: from its start to its first result', starts, 0),
      ms('Hatchway: from a later start to its first result', starts, 1),
      { name: 'Hatchway: from its very first start', value: firstStart, unit: 'ms' },
      ratio('A later start against the bare server', starts, 1, 3.5),
      ms('Bare server: a read', calls, 0),
      ms('Hatchway: a read', calls, 1),
      ms('Hatchway: a write', calls, 2),
      ratio('A read against the bare server', calls, 1, 1.5),
      ratio('The bare server with one prepared query, against itself without', calls, 3),
    ];
  } finally {
    await host.close();
  }
}

async function firstResult(args: string[], env: Record<string, string>) {
  const client = new Client({ name: 'bench', version: '1' });
  const options = { command: process.execPath, args, env, cwd: temporaryFolder(), stderr: 'ignore' as const };
  await client.connect(new StdioClientTransport(options));
  await call(client, READ);
  return client;
}

async function call(client: Client, args: Record<string, unknown>) {
  const { content, isError } = await client.callTool({ name: 'call_api', arguments: args });
  if (isError || !JSON.stringify(content).includes('Task number 9'))
    throw new Error(`A call failed: ${JSON.stringify(content)}`);
}

async function typicalMs(client: Client, args: () => Record<string, unknown>) {
  const times = [];
  for (let count = 0; count < CALLS_PER_ROUND; count++)
    times.push((await timed(() => call(client, args()))).seconds * 1000);
  return median(times);
}
