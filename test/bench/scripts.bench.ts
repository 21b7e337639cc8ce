import { built, type Runner, spawnHatchway, startHost, startProcess } from '../support/index.js';
import { rateOf, write } from './calls/load.js';
import { type Figure, median } from './figure.js';

const WRITES = 1000;
const ROUNDS = 3;
const TRIVIAL_ROUNDS = 300;

export default async function scripts(): Promise<Figure[]> {
  const document = await startHost(['GET /items', 'POST /items']);
  await document.close();
  const host = startProcess([built('test/bench/calls/host.ts')]);
  const [baseUrl] = await host.printed(/http:\S+/);
  const hatchway = await spawnHatchway({
    hosts: [{ ...document.settings, baseUrl }],
    limits: { requestsPerMinute: 1e9, receiptsPerRun: 1e9 },
  });
  try {
    const runner = await hatchway.admit();
    const first = await timeOf(runner, 'run_script', { code: 'return 1' });
    return [
      { name: 'The first script of a process', value: first, unit: 'ms' },
      ...(await trivialScripts(runner)),
      ...(await manyWrites(runner, 8)),
      ...(await manyWrites(runner, 1)),
    ];
  } finally {
    await Promise.all([hatchway.close(), host.close()]);
  }
}

async function timeOf(runner: Runner, tool: string, args: object) {
  const startedAt = performance.now();
  const result = await runner.result(tool, args);
  if (!result.ok) throw new Error(`A call failed: ${JSON.stringify(result)}`);
  return performance.now() - startedAt;
}

async function trivialScripts(runner: Runner): Promise<Figure[]> {
  const code = 'return (await api.call({ operationId: "GET /items" })).data';
  const [reads, scripts]: number[][] = [[], []];
  for (let round = 0; round < TRIVIAL_ROUNDS; round++) {
    reads.push(await timeOf(runner, 'call_api', { operationId: 'GET /items' }));
    scripts.push(await timeOf(runner, 'run_script', { code }));
  }
  const [read, script] = [reads, scripts].map((times) => median(times.slice(TRIVIAL_ROUNDS / 3)));
  return [
    { name: 'A plain read', value: read, unit: 'ms' },
    {
      name: 'A script that makes the same read, more than that',
      value: script - read,
      unit: 'ms',
      atMost: 10,
    },
  ];
}

/** The script and the runner take turns, and the first round warms up. */
async function manyWrites(runner: Runner, connections: number): Promise<Figure[]> {
  const code = `
    let sent = 0;
    await Promise.all(Array.from({ length: ${connections} }, async () => {
      while (sent < ${WRITES}) await api.call({ operationId: "POST /items", body: { title: "Task " + ++sent } });
    }));`;
  const load = { url: runner.url, tokens: [runner.token], body: write };
  const [rates, ratios]: number[][] = [[], []];
  for (let round = 0; round <= ROUNDS; round++) {
    const fromRunner = await rateOf(load, { amount: WRITES, connections });
    const fromScript = (WRITES * 1000) / (await timeOf(runner, 'run_script', { code }));
    if (round === 0) continue;
    rates.push(fromScript);
    ratios.push(fromScript / fromRunner);
  }
  const name = `${WRITES} writes from a script, ${connections} at a time`;
  return [
    { name, value: median(rates), unit: 'calls/s' },
    { name: `${name}, against a runner`, value: median(ratios), unit: 'x', atLeast: 1 },
  ];
}
