// Needs Linux. One company sends each load to a new process, while another reads without pause.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { KIB, MIB } from '../../config/index.js';
import {
  type HatchwayProcess,
  type Runner,
  spawnHatchway,
  startHost,
  type TestHost,
} from '../support/index.js';
import { type Figure, median } from './figure.js';
import type { Load } from './load/sender.js';

const LEGAL = 9.5 * MIB;
const CALM_READS = 200;
const READ = { operationId: 'GET /items' };
const ROWS = Array.from({ length: 20_000 }, (_, id) => ({ id, status: 'open', title: `Task number ${id}` }));

interface Scenario {
  name: string;
  /** The statuses that may come back. The first must. */
  answers: string[];
  runs?: number;
  prepare(runner: Runner): Omit<Load, 'tokens'> | Promise<Omit<Load, 'tokens'>>;
}

function listOf(item: (index: number) => string, byteSize: number): Buffer {
  const items: string[] = [];
  for (let length = 0; length < byteSize; length += items.at(-1)!.length + 1) items.push(item(items.length));
  return Buffer.from(`[${items}]`);
}

const ARGUMENTS = '"arguments":{"operationId":"POST /items","body":{"number":#,"values":';
const writes =
  (count: number, item: (index: number) => string, byteSize = LEGAL): Scenario['prepare'] =>
  ({ url }) => ({
    url: `${url}/runner/v1/tools/call_api`,
    count,
    head: `{"callId":"call-#",${ARGUMENTS}`,
    middle: listOf(item, byteSize),
    tail: '}}}',
  });
const one = () => '1.0';

const SCENARIOS: Scenario[] = [
  { name: '9.5 MiB of 1.0', answers: ['200'], prepare: writes(1, one) },
  { name: '30 MiB of 1.0', answers: ['413'], prepare: writes(1, one, 30 * MIB) },
  { name: '40 x 9.5 MiB of 1.0', answers: ['200', '429'], prepare: writes(40, one) },
  { name: '40 x 9.5 MiB of 1.0, from ten runs', answers: ['200', '429'], runs: 10, prepare: writes(40, one) },
  {
    name: '40 x 9.5 MiB of text',
    answers: ['200', '429'],
    prepare: writes(40, () => `"${'x'.repeat(KIB)}"`),
  },
  { name: '9.5 MiB of different decimals', answers: ['200'], prepare: writes(1, (index) => `${index}.0`) },
  { name: '9.5 MiB of {}', answers: ['200'], prepare: writes(1, () => '{}') },
  {
    name: '9.5 MiB of 1.0, as a string',
    answers: ['200'],
    prepare: ({ url }) => ({
      url: `${url}/runner/v1/tools/call_api`,
      count: 1,
      head: '{"callId":"call","arguments":{"operationId":"POST /items","body":"',
      middle: listOf(one, LEGAL),
      tail: '"}}',
    }),
  },
  {
    name: '9.5 MiB of 1.0, as a form',
    answers: ['200'],
    prepare: ({ url }) => ({
      url: `${url}/runner/v1/tools/call_api`,
      count: 1,
      head: '{"callId":"call","arguments":{"operationId":"POST /items","contentType":"application/x-www-form-urlencoded","body":{"a":',
      // Each `1.0,` becomes `a=1.0&`.
      middle: listOf(one, (LEGAL * 4) / 6),
      tail: '}}}',
    }),
  },
  {
    name: '9.5 MiB of 1.0, over MCP',
    answers: ['200'],
    prepare: ({ url }) => ({
      url: `${url}/mcp`,
      count: 1,
      head: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"call_api",${ARGUMENTS}`,
      middle: listOf(one, LEGAL),
      tail: '}}}}',
    }),
  },
  {
    name: '1,000 queries',
    answers: ['200', '429'],
    async prepare(runner) {
      const { artifactId } = (await runner.result('save_api_response', { operationId: 'GET /export' }))
        .artifact;
      const head = `{"arguments":{"artifactId":"${artifactId}","where":{"id":#}}}`;
      return {
        url: `${runner.url}/runner/v1/tools/query_artifact`,
        count: 1000,
        head,
        middle: Buffer.of(),
        tail: '',
      };
    },
  },
];

export default async function loadBench(): Promise<Figure[]> {
  const host = await startHost([READ.operationId, 'POST /items', 'GET /export'], ({ url }) => {
    host.requests.length = 0;
    return url === '/export' ? ROWS : { done: true };
  });
  const figures: Figure[] = [];
  try {
    for (const scenario of SCENARIOS) figures.push(...(await measure(scenario, host)));
    return figures;
  } finally {
    await host.close();
  }
}

async function measure({ name, answers, runs = 1, prepare }: Scenario, host: TestHost): Promise<Figure[]> {
  // Without a rate limit, which would refuse part of the load before the bounds that are measured here.
  const hatchway = await spawnHatchway({ hosts: [host.settings], limits: { requestsPerMinute: 1e9 } });
  try {
    const reader = await hatchway.admit({ companyId: 'other' });
    const senders = await Promise.all(Array.from({ length: runs }, () => hatchway.admit()));
    const workerData: Load = { ...(await prepare(senders[0])), tokens: senders.map(({ token }) => token) };
    const calm = await timeReads(reader, (done) => done < CALM_READS);

    let isSending = true;
    const sender = new Worker(new URL('load/sender.js', import.meta.url), { workerData });
    const sent = once(sender, 'message').finally(() => (isSending = false));
    const slowest = Math.max(...(await timeReads(reader, () => isSending)));
    const [statuses] = (await sent) as [string[]];
    await sender.terminate();
    assert(
      statuses.includes(answers[0]) && statuses.every((status) => answers.includes(status)),
      `${name}: ${statuses}`,
    );
    return [
      { name: `${name}: slowest other read`, value: slowest, unit: 'ms', atMost: 250 },
      { name: '  against the median read without the load', value: slowest / median(calm), unit: 'x' },
      { name: '  peak resident memory', value: peakMemory(hatchway), unit: 'MiB', atMost: 768 },
      {
        name: '  served',
        value: statuses.filter((status) => status === '200').length,
        unit: `of ${statuses.length}`,
      },
    ];
  } finally {
    await hatchway.close();
  }
}

async function timeReads(reader: Runner, goesOn: (done: number) => boolean): Promise<number[]> {
  const times: number[] = [];
  while (goesOn(times.length)) {
    const startedAt = performance.now();
    assert((await reader.result('call_api', READ)).ok);
    times.push(performance.now() - startedAt);
  }
  return times;
}

function peakMemory({ pid }: HatchwayProcess): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / KIB;
}
