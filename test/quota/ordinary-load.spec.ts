import type { ServerResponse } from 'node:http';
import pg from 'pg';
import { DEFAULT_LIMITS, KIB, MIB } from '../../config/index.js';
import {
  booksOf,
  FRAMINGS,
  holding,
  newCompany,
  READ,
  type Rig,
  serving,
  startRig,
  WRITE,
} from '../capture/rig.js';
import { eventually } from '../support/index.js';

let rig: Rig;
beforeAll(async () => {
  const { smallCaptureBytes } = DEFAULT_LIMITS;
  rig = await startRig({ limits: { smallCaptureBytes, busyWaitMs: 100 } });
});
afterEach(() => rig.reset());
afterAll(() => rig.close());

const times = <Result>(count: number, act: (index: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: count }, (_, index) => act(index)));

/** The host answers once all have arrived, so that the captures really overlap. */
function serveTogether(count: number, ...how: Parameters<typeof serving>) {
  const [answer, waiting] = [serving(...how), [] as (() => void)[]];
  rig.host.handler = (request, response) => {
    if (waiting.push(() => answer(request, response)) === count) for (const send of waiting) send();
  };
}

describe.each(FRAMINGS)('with %s responses', (framing) => {
  test.each([100 * KIB, 600 * KIB])('eight parallel reads of %i bytes are all stored', async (byteSize) => {
    const runner = await newCompany(rig);
    serveTogether(8, 'x'.repeat(byteSize), { framing });
    const results = await times(8, () => runner.result('call_api', READ));
    expect(results.map(({ artifact }) => artifact?.byteSize)).toEqual(Array(8).fill(byteSize));
    expect(await booksOf(rig, runner)).toEqual({ stored: 8 * byteSize, reserved: 0, run: 8 * byteSize });
  });

  test('eight parallel writes all complete', async () => {
    const runner = await newCompany(rig);
    serveTogether(8, 'x'.repeat(100 * KIB), { framing, status: 201 });
    const results = await times(8, (index) => runner.result('call_api', { ...WRITE, body: { index } }));
    expect(results.map(({ outcome, ok }) => [outcome, ok])).toEqual(Array(8).fill(['completed', true]));
  });
});

test.each([{}, { 'content-length': MIB }])(
  'cut-off downloads cost the run what arrived: %j',
  async (headers) => {
    const runner = await newCompany(rig);
    rig.host.handler = (_request, response) => {
      response.writeHead(200, headers).write('x'.repeat(300 * KIB), () => response.socket!.end());
    };
    for (let count = 0; count < 5; count++) {
      expect((await runner.result('call_api', READ)).error).toBe('api_transport_failure');
    }
    const { run, ...company } = await booksOf(rig, runner);
    expect(company).toEqual({ stored: 0, reserved: 0 });
    // Node drops what it has buffered when a response breaks off.
    expect(run).toBeGreaterThan(5 * 24 * KIB);
    expect(run).toBeLessThanOrEqual(5 * 300 * KIB);
    rig.serve('x'.repeat(100 * KIB));
    expect((await runner.result('call_api', READ)).ok).toBe(true);
  },
);

test("a run's small captures share a bounded memory, and leave room for another run's", async () => {
  const [runner, other] = [await newCompany(rig), await newCompany(rig)];
  const responses: ServerResponse[] = [];
  rig.host.handler = holding(300 * KIB, responses);
  const calls = Array.from({ length: 9 }, () => runner.result('call_api', READ));
  expect((await Promise.race(calls)).error).toBe('api_response_capture_busy');
  rig.serve('x'.repeat(MIB));
  expect((await other.result('call_api', READ)).ok).toBe(true);
  for (const response of responses) response.end();
  expect((await Promise.all(calls)).filter(({ ok }) => ok)).toHaveLength(8);
});

test('a company that waits for its quota lock holds one connection, and others are served', async () => {
  const [runner, other] = [await newCompany(rig), await newCompany(rig)];
  const holder = new pg.Client(rig.databaseUrl);
  await holder.connect();
  await holder.query('SELECT pg_advisory_lock(hashtextextended($1, 0))', [
    `hatchway quota ${runner.binding.companyId}`,
  ]);
  const waiters = () =>
    rig.sql(`SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`);

  rig.serve('x'.repeat(100 * KIB));
  const stalled = times(20, () => runner.result('call_api', READ));
  await eventually(async () => rig.host.requests.length === 20 && (await waiters()).length > 0);
  expect((await other.result('call_api', READ)).artifact).toBeDefined();
  expect(await waiters()).toHaveLength(1);
  await holder.end();
  expect((await stalled).filter(({ ok }) => ok)).toHaveLength(20);
});
