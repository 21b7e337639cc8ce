import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import {
  ADMIN_TOKEN,
  adminOf,
  built,
  createDatabase,
  startHost,
  startProcess,
  temporaryFolder,
} from '../support/index.js';
import { type Figure, median } from './figure.js';
import { githubDocument } from './github-document.js';
import { type Call, type Feature, FEATURES, OPERATIONS, type Use } from './interfaces/features.js';
import { timed } from './measure.js';

const MAIN = resolve('dist/src/cli/main.js');
const ROUNDS = { small: 31, large: 5, command: 3 };

type Interfaces = Awaited<ReturnType<typeof startInterfaces>>;

/** Each feature through each interface of the shipped command, in turns. A command's time includes its start. */
export default async function interfaces(): Promise<Figure[]> {
  execFileSync('npm', ['run', 'prepare'], { stdio: 'ignore' });
  const document = await startHost(OPERATIONS);
  await document.close();
  const host = startProcess([built('test/bench/interfaces/host.ts')]);
  const [baseUrl] = await host.printed(/http:\S+/);
  const api = { ...document.settings, baseUrl, undo: true };
  const github = { name: 'github', openapi: githubDocument(), baseUrl };

  const figures: Figure[] = [];
  try {
    for (const size of ['small', 'large'] as const) {
      const running = await startInterfaces(size === 'small' ? [api] : [api, github]);
      try {
        const idle = await typicalMs(() => running.commandMs({ script: 'return 1;' }));
        figures.push({ name: `An empty script, with the ${size} catalog: command`, value: idle, unit: 'ms' });
        for (const feature of FEATURES) figures.push(...(await measure(feature, size, running)));
      } finally {
        await running.close();
      }
    }
    return figures;
  } finally {
    await host.close();
  }
}

async function measure(
  { name, sizes, prepare }: Feature,
  size: 'small' | 'large',
  { calls, commandMs }: Interfaces,
) {
  const count = sizes[size === 'small' ? 0 : 1];
  const label = name.replace('#', count.toLocaleString('en'));
  const times = Object.values(calls).map((): number[] => []);
  for (let round = 0; round <= ROUNDS[size]; round++) {
    for (const [at, call] of Object.values(calls).entries()) {
      const use = await prepare(count, call);
      const { seconds, result } = await timed(() => call(use.tool, use.args));
      if (!use.isRight(result)) throw new Error(`${label} failed: ${JSON.stringify(result).slice(0, 1000)}`);
      // The first round warms up.
      if (round > 0) times[at].push(1000 * seconds);
    }
  }
  const figures = Object.keys(calls).map((way, at) => ({
    name: `${label}: ${way}`,
    value: median(times[at]),
    unit: 'ms',
  }));
  const commandOf = async () => (await prepare(count, calls.REST)).command;
  if (!(await commandOf())) return figures;
  const value = await typicalMs(async () => commandMs((await commandOf())!));
  return [...figures, { name: `${label}: command`, value, unit: 'ms' }];
}

async function typicalMs(msOf: () => Promise<number>) {
  const times = [];
  for (let round = 0; round < ROUNDS.command; round++) times.push(await msOf());
  return median(times);
}

/** `hatchway serve` and `hatchway mcp` on one database, which the other commands share. */
async function startInterfaces(hosts: object[]) {
  const [settings, script] = ['hatchway.json', 'job.js'].map((name) => join(temporaryFolder(), name));
  const cwd = temporaryFolder();
  const limits = { requestsPerMinute: 1_000_000, receiptsPerRun: 1_000_000 };
  writeFileSync(settings, JSON.stringify({ hosts, limits, workspaces: { localRoots: [cwd] } }));
  const env = {
    PORT: '0',
    DATABASE_URL: await createDatabase('migrated'),
    HATCHWAY_CONFIG: settings,
    HATCHWAY_DATA_DIR: temporaryFolder(),
    HATCHWAY_ADMIN_TOKEN: ADMIN_TOKEN,
    HATCHWAY_SECRET_KEY: '5e'.repeat(32),
  };
  const service = startProcess([MAIN, 'serve'], { env, cwd });
  const [url] = await service.printed(/http:\/\/127\.0\.0\.1:\d+/);
  const admit = () => adminOf(url).admit({ workspace: { type: 'local', root: cwd } });
  const [rest, { token }] = [await admit(), await admit()];
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const overHttp = await connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
  const overStdio = await connect(
    new StdioClientTransport({ command: process.execPath, args: [MAIN, 'mcp'], env, cwd, stderr: 'ignore' }),
  );

  async function commandMs(command: NonNullable<Use['command']>) {
    if ('script' in command) writeFileSync(script, command.script);
    const words = 'script' in command ? ['run', script, ...(command.flags ?? [])] : command.words;
    const { seconds, result } = await timed(() => startProcess([MAIN, ...words], { env, cwd }).exited);
    if (result.code !== 0) throw new Error(`"hatchway ${words[0]}" failed: ${result.stderr}`);
    return 1000 * seconds;
  }

  const overRest: Call = (tool, args) => rest.result(tool, args);
  return {
    calls: { REST: overRest, 'MCP over HTTP': overHttp.call, stdio: overStdio.call },
    commandMs,
    async close() {
      await Promise.all([overHttp.close(), overStdio.close()]);
      await service.close();
    },
  };
}

async function connect(transport: Transport) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport);
  const call: Call = async (name, args) => {
    const { content } = await client.callTool({ name, arguments: { ...args } });
    return JSON.parse((content[0] as { text: string }).text);
  };
  return { call, close: () => client.close() };
}
