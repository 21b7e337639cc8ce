import fc from 'fast-check';
import { CallRows } from '../../src/calls/index.js';
import { Database } from '../../src/database/index.js';
import { Faults, type Trial } from '../support/faults.js';
import { eventually, type Hatchway, type Runner, spawnHatchway, startHatchway } from '../support/index.js';
import { forget, holdAnswers, refusal, useService } from '../support/service.js';
import { bodyOf, keptOf, lapseLeases, PATHS, script, writtenAt } from './support.js';

const service = useService(() => ({}), PATHS);
const faults = new Faults();
/** The process that fails. `service.hatchway` is the other one, which goes on. */
let failing: Hatchway;
const sameDatabase = () => ({ hosts: [service.host.settings], databaseUrl: service.hatchway.databaseUrl });
beforeAll(async () => {
  failing = await startHatchway(sameDatabase());
  faults.watchDatabase(failing.app.get(Database));
});
afterAll(() => failing.close());

/**
 * Each write has a slot of its own, and its body holds all that the script has seen so far: answers in their order,
 * the clock and random numbers. A write with a time of 0 does not look at the clock, and may need no journal.
 * The script returns what it believes it wrote.
 */
const recording = (steps: string) => `
  const seen = [], wrote = [];
  const look = async () => void seen.push((await read()).serial, Date.now());
  const put = async (slot, at = Date.now()) => {
    const body = { slot, seen: [...seen], random: Math.random(), at };
    const { serial } = await write(body);
    seen.push(serial);
    wrote.push({ ...body, serial });
  };
  ${steps};
  return wrote;`;

/** No two answers are alike, so a read that is made again changes every later write. */
function recordAtHost() {
  forget(service.host);
  const wrote: { slot: number }[] = [];
  let serial = 0;
  service.host.handler = (request) => {
    if (request.method === 'POST') wrote.push({ ...bodyOf(request), serial: serial + 1 });
    return { serial: ++serial };
  };
  return wrote;
}

const bySlot = (writes: { slot: number }[]) => writes.toSorted((a, b) => a.slot - b.slot);

/** Runs the script with the fault, and goes on in the other process. Gives the state that it ends in. */
async function failAndGoOn(trial: Trial, steps: string, writeCount: number): Promise<string> {
  const runner = await service.hatchway.admit();
  const wrote = recordAtHost();
  const args = script(recording(steps));
  const first = await trial.during(() => runner.at(failing).call('run_script', args, 'job'));
  await lapseLeases(failing);
  const result = await runner.result('run_script', args, 'job');

  expect([200, 503]).toContain(first.status);
  if (first.body.result?.ok && result.ok) expect(result.value).toEqual(first.body.result.value);
  expect(new Set(wrote.map(({ slot }) => slot)).size).toBe(wrote.length);
  if (result.state === 'completed') {
    expect([bySlot(result.value), wrote.length]).toEqual([bySlot(wrote), writeCount]);
    expect(result.counts.writes).toBe(writeCount);
  } else {
    const count = (outcome: string) => result.writes.filter((write) => write.outcome === outcome).length;
    // The process that failed lives on here, and its timer may record the outcome just before the writes are listed.
    const isExplained = count('unknown') > 0 || count('completed') === result.writes.length;
    expect([result.state, isExplained]).toEqual(['unknown', true]);
    expect(wrote.length).toBeGreaterThanOrEqual(count('completed'));
    expect(wrote.length).toBeLessThanOrEqual(count('completed') + count('unknown'));
  }
  const sent = service.host.requests.length;
  expect(await runner.result('run_script', args, 'job')).toEqual(result);
  expect(service.host.requests).toHaveLength(sent);
  return result.state;
}

it('goes on after a fault at any step of a script that reads, writes in parallel and writes again', async () => {
  const states: string[] = [];
  const steps = await faults.atEveryStep(async (trial) => {
    states.push(
      await failAndGoOn(
        trial,
        'await look(); await Promise.all([put(1), put(2)]); await look(); await put(3); await put(4, 0)',
        4,
      ),
    );
  });
  expect(steps.length).toBeGreaterThan(10);
  expect(new Set(states)).toEqual(new Set(['completed', 'unknown']));
}, 240_000);

it('goes on after a fault in a random script', async () => {
  const { steps } = fc.letrec<{ steps: string }>((tie) => {
    const several = fc.array(tie('steps'), { minLength: 2, maxLength: 3 });
    const started = (all: string[]) => all.map((one) => `(async () => { ${one} })()`);
    return {
      steps: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom(
          'await put(SLOT)',
          'await put(SLOT, 0); await put(SLOT, 0)',
          'await look()',
          'await look(); await put(SLOT)',
          'await sleep(3 * Math.random())',
        ),
        several.map((all) => all.join('; ')),
        several.map((all) => `await Promise.all([${started(all)}])`),
        several.map((all) => `await Promise.race([${started(all)}])`),
      ),
    };
  });
  const fault = fc.record({
    step: fc.integer({ min: 3, max: 24 }),
    moment: fc.constantFrom('before' as const, 'after' as const),
    isCrash: fc.boolean(),
  });
  const property = fc.asyncProperty(steps, steps, fault, async (before, after, chosen) => {
    let slots = 0;
    const code = `${before}; await put(SLOT); ${after}`.replaceAll('SLOT', () => `${++slots}`);
    await faults.try(chosen, async (trial) => void (await failAndGoOn(trial, code, slots)));
  });
  await fc.assert(property, { seed: 16, numRuns: 30, endOnFailure: true });
}, 240_000);

it('runs a call once that two processes are given at once', async () => {
  const runner = await service.hatchway.admit();
  const held = holdAnswers(service.host, 'GET');
  const args = script('await read(); await write({ n: Math.random() });');
  const calls = [runner, runner.at(failing)].map((caller) => caller.call('run_script', args, 'job'));
  const turnedAway = await Promise.race(calls);
  expect([refusal(turnedAway), turnedAway.body.outcome]).toEqual(['409 call_in_progress', undefined]);
  held.release();
  expect((await Promise.all(calls)).map(({ status }) => status).sort()).toEqual([200, 409]);
  expect(service.host.requests.map(({ method }) => method)).toEqual(['GET', 'POST']);
});

describe('a process that ends while its script waits for a read', () => {
  const args = script(
    recording('await look(); await put(1); await look(); await read({ hold: 1 }); await put(2)'),
  );

  async function endDuringRead(signal: NodeJS.Signals) {
    const doomed = await spawnHatchway(sameDatabase());
    const runner = await service.hatchway.admit();
    const wrote = recordAtHost();
    const { handler } = service.host;
    service.host.handler = (request, response) =>
      request.url.includes('hold') ? response : handler(request, response);
    const calling = runner
      .at(doomed)
      .call('run_script', args, 'job')
      .catch(() => undefined);
    await eventually(
      async () => service.host.requests.length === 4 && (await keptOf(failing, runner)).parts === 2,
    );
    await doomed.kill(signal);
    service.host.handler = handler;
    return { runner, wrote, reply: await calling };
  }

  async function expectToGoOn(runner: Runner, wrote: object[]) {
    const { value, counts } = await runner.result('run_script', args, 'job');
    expect([value, counts]).toEqual([wrote, { reads: 3, writes: 2 }]);
    expect(service.host.requests.slice(4).map(({ url }) => url)).toEqual(['/items?hold=1', '/items']);
    expect(await keptOf(failing, runner)).toEqual({ scripts: 1, parts: 0 });
  }

  it('by kill -9 leaves it to another, once its lease has lapsed', async () => {
    const { runner, wrote } = await endDuringRead('SIGKILL');
    expect(refusal(await runner.call('run_script', args, 'job'))).toBe('409 call_in_progress');
    await lapseLeases(failing);
    await expectToGoOn(runner, wrote);
  });

  it('by a shutdown hands it over at once', async () => {
    const { runner, wrote, reply } = await endDuringRead('SIGTERM');
    expect(refusal(reply!)).toBe('503 shutting_down');
    await expectToGoOn(runner, wrote);
  });
});

describe('a script that was interrupted', () => {
  const args = script('await write({ n: 1 }); await read(); await write({ n: 2 });');
  let runner: Runner;

  /** Restarting the run revokes the token with which the script was started. */
  beforeEach(async () => {
    runner = await service.hatchway.admit();
    const held = holdAnswers(service.host, 'GET');
    const calling = runner.call('run_script', args, 'job');
    await held.arrived();
    const { body } = await service.hatchway.admin('POST', `/admin/v1/runs/${runner.runId}/restart`);
    held.release();
    expect((await calling).status).toBe(401);
    Object.assign(runner, { token: body.runToken });
    expect((await keptOf(failing, runner)).parts).toBeGreaterThan(0);
  });

  it('goes on under the same call id', async () => {
    expect((await runner.result('run_script', args, 'job')).state).toBe('completed');
    expect(writtenAt(service.host)).toEqual([{ n: 1 }, { n: 2 }]);
  });

  it('cannot go on once it has been resumed', async () => {
    const { scriptId } = (await runner.call('run_script', args)).body;
    expect((await runner.result('run_script', { ...args, resume: scriptId })).skippedWrites).toBe(1);
    expect((await runner.result('run_script', args, 'job')).error).toBe('script_superseded');
    expect(writtenAt(service.host)).toEqual([{ n: 1 }, { n: 2 }]);
    expect((await keptOf(failing, runner)).parts).toBe(0);
  });

  it('outlives its run, and loses its journal after a day', async () => {
    await service.hatchway.admin('POST', `/admin/v1/runs/${runner.runId}/stop`);
    expect((await keptOf(failing, runner)).parts).toBeGreaterThan(0);
    const later = await service.hatchway.admit(runner.binding);
    await service.hatchway.sql(
      `UPDATE runner_calls SET expires_at = expires_at - interval '24 hours' WHERE run_id = $1`,
      [runner.runId],
    );
    await service.hatchway.app.get(CallRows).expire();

    expect(await keptOf(failing, runner)).toEqual({ scripts: 1, parts: 0 });
    const { scriptId, code } = (await later.call('run_script', args, 'job')).body;
    expect(code).toBe('script_unfinished');
    await later.result('run_script', { ...args, resume: scriptId });
    expect(writtenAt(service.host)).toEqual([{ n: 1 }, { n: 2 }]);
  });
});
