import { built, type HatchwayProcess, spawnHatchway, startHost, startProcess } from '../support/index.js';
import { CONNECTIONS, type Load, rateOf, read, write } from './calls/load.js';
import { type Figure, median } from './figure.js';
import { githubDocument, tenTimes } from './github-document.js';

const ROUNDS = 9;
const HISTORY_ROWS = 1_000_000;

export default async function calls(): Promise<Figure[]> {
  const started: { close(): Promise<unknown> }[] = [];
  const serve = async (program: string, ...args: string[]) => {
    const child = startProcess([built(`test/bench/calls/${program}.ts`), ...args]);
    started.push(child);
    return (await child.printed(/http:\S+/))[0];
  };
  try {
    const document = await startHost(['GET /items', 'POST /items']);
    await document.close();
    const baseUrl = await serve('host');
    const options = {
      hosts: [{ ...document.settings, baseUrl, auth: { type: 'bearer', tokenEnv: 'TOKEN' } }],
      env: { TOKEN: 'a-credential-to-look-for-in-each-answer' },
      limits: { requestsPerMinute: 1e9, receiptsPerRun: 1e9 },
    };
    const [fresh, aged] = [await spawnHatchway(options), await spawnHatchway(options)];
    const [host] = options.hosts;
    const large = await spawnHatchway({
      ...options,
      hosts: [{ ...host, openapi: [host.openapi, tenTimes(githubDocument())], rules: manyRules() }],
    });
    started.push(fresh, aged, large);
    const [tokens, agedTokens] = [await admitRuns(fresh, 'run'), await admitRuns(aged, 'run')];
    const largeTokens = await admitRuns(large, 'run');
    await addHistory(aged);

    const rates = await takeTurns({
      proxy: { url: await serve('proxy', baseUrl), tokens, body: read, expected: '"items"' },
      floor: { url: await serve('floor', baseUrl, fresh.databaseUrl), tokens, body: read },
      reads: { url: fresh.url, tokens, body: read },
      agedReads: { url: aged.url, tokens: agedTokens, body: read },
      largeReads: { url: large.url, tokens: largeTokens, body: read },
      writes: { url: fresh.url, tokens, body: write },
      agedWrites: { url: aged.url, tokens: agedTokens, body: write },
      largeWrites: { url: large.url, tokens: largeTokens, body: write },
      writesOfOneRun: { url: fresh.url, tokens: tokens.slice(0, 1), body: write },
    });
    const rate = (name: string, of: keyof typeof rates) => ({
      name,
      value: median(rates[of]),
      unit: 'calls/s',
    });
    const ratio = (name: string, of: keyof typeof rates, to: keyof typeof rates, atLeast?: number) => {
      const value = median(rates[of].map((measured, round) => measured / rates[to][round]));
      return { name, value, unit: 'x', atLeast };
    };
    return [
      rate('node:http pass-through proxy', 'proxy'),
      rate('Floor: Nest, one prepared query, one axios call', 'floor'),
      rate('Hatchway reads', 'reads'),
      rate('Hatchway writes', 'writes'),
      ratio('Reads against the floor', 'reads', 'floor', 0.85),
      ratio('Writes against the floor', 'writes', 'floor', 0.45),
      ratio('Writes against the floor, all from one run', 'writesOfOneRun', 'floor', 0.45),
      ratio('Reads with a million rows of history, against none', 'agedReads', 'reads', 0.9),
      ratio('Writes with a million rows of history, against none', 'agedWrites', 'writes', 0.9),
      ratio("Reads with ten times GitHub's catalog and 200 rules, against none", 'largeReads', 'reads', 0.9),
      ratio(
        "Writes with ten times GitHub's catalog and 200 rules, against none",
        'largeWrites',
        'writes',
        0.9,
      ),
      {
        name: "Time of a run's 512th write against its first",
        value: await lastAgainstFirst(fresh),
        unit: 'x',
        atMost: 1.1,
      },
    ];
  } finally {
    await Promise.all(started.map((child) => child.close()));
  }
}

/** Rules of four kinds. A quarter match the measured calls by their path, and must look at a value each time. */
function manyRules() {
  return Array.from({ length: 50 }, (_, n) => [
    { match: `* /parta/repos/acme/prod-${n}/**`, deny: true },
    { match: `DELETE /partb/orgs/team-${n}/**`, approval: true },
    { match: `GET /partc/users/person-${n}`, redact: ['email'] },
    { match: '* /**', when: { [n % 2 ? `query.flag${n}` : `body.field${n}`]: '*' }, deny: true },
  ]).flat();
}

async function admitRuns(hatchway: HatchwayProcess, prefix: string) {
  const runs = Array.from({ length: CONNECTIONS }, (_, index) =>
    hatchway.admit({ runId: `${prefix}-${index}` }),
  );
  return (await Promise.all(runs)).map(({ token }) => token);
}

/** Each round measures every load once, so that a slow spell of the machine falls on all alike. The first warms up. */
async function takeTurns<Name extends string>(loads: Record<Name, Load>) {
  const rates = {} as Record<Name, number[]>;
  for (let round = 0; round <= ROUNDS; round++) {
    for (const name of Object.keys(loads) as Name[]) {
      // A process that has been idle has closed its sockets and shrunk its heap, and some have been idle for longer.
      await rateOf(loads[name], { duration: round === 0 ? 5 : 0.5 });
      if (round > 0) (rates[name] ??= []).push(await rateOf(loads[name], { duration: 1.5 }));
    }
  }
  return rates;
}

/** A million each of events, receipts and audit records, of the very runs that are measured. */
async function addHistory({ sql }: HatchwayProcess) {
  const rows = `FROM generate_series(1, ${HISTORY_ROWS}) n JOIN runner_runs run ON run.id = 'run-' || n % ${CONNECTIONS}`;
  const details = `'{"tool":"call_api","apiOperationId":"POST /items","status":200,"outcome":"completed"}'`;
  await sql(`
    INSERT INTO runner_events (run_id, key, recorded_by, details) SELECT id, 'old-' || n, 'hatchway', ${details} ${rows};
    INSERT INTO runner_audit (action, company_id, run_id, agent_id, details)
      SELECT 'runner.api_called', company_id, id, agent_id, ${details} ${rows};
    INSERT INTO runner_receipts (run_id, call_id, sender, company_id, agent_id, task_id, tool, api_operation_id,
        audit_action, audit_details, arguments_digest, outcome, status)
      SELECT id, 'old-' || n, gen_random_uuid(), company_id, agent_id, task_id, 'call_api', 'POST /items',
        'runner.api_called', '{}', md5(n::text), 'completed', 200 ${rows}`);
  await sql('VACUUM ANALYZE');
  await sql('CHECKPOINT');
}

async function lastAgainstFirst(hatchway: HatchwayProcess) {
  const timed = async (token: string) => {
    const startedAt = performance.now();
    const init = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: write() };
    const { result } = await (await fetch(`${hatchway.url}/runner/v1/tools/call_api`, init)).json();
    if (result?.outcome !== 'completed') throw new Error('A write failed');
    return performance.now() - startedAt;
  };
  const ratios: number[] = [];
  for (let batch = 0; batch < 3; batch++) {
    const [empty, full] = [
      await admitRuns(hatchway, `empty-${batch}`),
      await admitRuns(hatchway, `full-${batch}`),
    ];
    await rateOf({ url: hatchway.url, tokens: full, body: write }, { amount: 511 * CONNECTIONS });
    for (const [index, token] of full.entries())
      ratios.push((await timed(token)) / (await timed(empty[index])));
  }
  return median(ratios);
}
