import { inspect } from 'node:util';
import { type ClientOptions, HatchwayClient, HatchwayError } from '../../src/client/index.js';
import {
  eventually,
  type Hatchway,
  type Runner,
  startHatchway,
  startHost,
  type TestHost,
} from '../support/index.js';
import { type Mishap, startFlakyProxy } from './flaky-proxy.js';

const CREATE = { operationId: 'POST /projects', body: { name: 'Apollo' } };

let host: TestHost;
let hatchway: Hatchway;
let proxy: Awaited<ReturnType<typeof startFlakyProxy>>;
let runner: Runner;
let client: HatchwayClient;

const clientWith = (options: Partial<ClientOptions>) =>
  new HatchwayClient({ url: `${proxy.url}/`, runToken: runner.token, ...options });
const lose: Mishap = (response, forward) => forward().then(() => response.destroy());
const refuse =
  (status: number, code: string, headers = {}): Mishap =>
  (response) =>
    response.writeHead(status, headers).end(JSON.stringify({ status, code, detail: 'Wait.' }));

/** Keeps the host's answer back until the returned function is called. */
function holdAnswer() {
  let release!: () => void;
  const held = new Promise((resolve) => (release = () => resolve({ id: 1 })));
  host.handler = () => held;
  return release;
}

beforeAll(async () => {
  host = await startHost(['POST /projects', 'GET /projects']);
  hatchway = await startHatchway({ hosts: [host.settings] });
});
beforeEach(async () => {
  host.requests.length = 0;
  host.handler = () => ({ id: 1 });
  proxy = await startFlakyProxy(hatchway.url);
  runner = await hatchway.admit();
  client = clientWith({});
});
afterEach(() => proxy.close());
afterAll(() => Promise.all([hatchway.close(), host.close()]));

describe('a call', () => {
  it('gets a new call id each time, and a given one replays', async () => {
    const [first, second] = [await client.call('call_api', CREATE), await client.call('call_api', CREATE)];
    const again = await client.call('call_api', CREATE, { callId: first.callId });

    expect(second.callId).not.toBe(first.callId);
    expect(again).toMatchObject({ replayed: true, result: first.result });
    expect(host.requests).toHaveLength(2);
  });

  it('keeps digits when arguments and reply travel as text', async () => {
    host.handler = ({ body }, response) => response.setHeader('content-type', 'application/json').end(body);
    const reply = await client.call(
      'call_api',
      '{"operationId":"POST /projects","body":{"id":9007199254740993}}',
    );
    expect(reply.text).toContain('"data":{"id":9007199254740993}');
  });

  it('throws a refusal at once, with its problem and call id', async () => {
    const refusal = await client
      .call('call_api', { operationId: 'POST /nothing' }, { callId: 'c' })
      .catch((e) => e);
    expect(refusal).toBeInstanceOf(HatchwayError);
    expect(refusal).toMatchObject({
      code: 'unknown_operation',
      callId: 'c',
      message: expect.stringContaining('POST /nothing'),
      problem: { status: 404, outcome: 'not_sent' },
    });
    expect(proxy.bodies).toHaveLength(1);
  });

  it('is not repeated for a result of unknown outcome', async () => {
    host.handler = (_request, response) => response.writeHead(503).end();
    expect((await client.call('call_api', CREATE)).result).toMatchObject({ ok: false, outcome: 'unknown' });
    expect(proxy.bodies).toHaveLength(1);
  });

  it('keeps a tool name or call id out of the rest of the path', async () => {
    await expect(client.call('../events?', {})).rejects.toMatchObject({ code: 'unknown_tool' });
    const callId = 'a/b?c#d é';
    expect(await client.callStatus(callId)).toBeUndefined();
    await client.call('call_api', CREATE, { callId });
    expect(await client.callStatus(callId)).toMatchObject({ callId, outcome: 'completed', status: 200 });
  });
});

describe('retrying', () => {
  it.each<[string, Mishap]>([
    ['a reset', lose],
    [
      'a reply cut short',
      async (response, forward) => {
        await forward();
        response.writeHead(200, { 'content-length': 100 }).write('{"oper', () => response.destroy());
      },
    ],
    ["a proxy's 502", (response, forward) => forward().then(() => response.writeHead(502).end('<html>'))],
  ])('gets the result after %s, and the host sees one write', async (_name, mishap) => {
    proxy.mishaps.push(mishap, mishap);
    expect(await client.call('call_api', CREATE)).toMatchObject({
      replayed: true,
      result: { data: { id: 1 } },
    });
    expect(proxy.bodies).toEqual(Array(3).fill(proxy.bodies[0]));
    expect(host.requests).toHaveLength(1);
  });

  it('waits out call_in_progress, for longer than retryForMs', async () => {
    const release = holdAnswer();
    proxy.mishaps.push(async (response, forward) => {
      void forward();
      await eventually(() => host.requests.length);
      response.destroy();
    });
    const calling = clientWith({ retryForMs: 100 }).call('call_api', CREATE);
    await eventually(() => proxy.statuses.length === 2).finally(release);

    expect(await calling).toMatchObject({ replayed: true, result: { outcome: 'completed' } });
    expect(proxy.statuses.slice(0, 2)).toEqual([409, 409]);
    expect(host.requests).toHaveLength(1);
  });

  it('does not wait out the same write under another call id, which would then be sent twice', async () => {
    const release = holdAnswer();
    const first = client.call('call_api', CREATE);
    await eventually(() => host.requests.length);
    const repeat = client.call('call_api', CREATE).catch((error) => error);
    await eventually(() => proxy.statuses.length).finally(release);

    await first;
    expect(await repeat).toMatchObject({ code: 'call_in_progress', problem: { outcome: 'not_sent' } });
    expect(host.requests).toHaveLength(1);
  });

  it('goes on through an outage and the rate limit', async () => {
    proxy.mishaps.push(refuse(503, 'database_unavailable'), refuse(429, 'rate_limited'));
    expect(await client.call('call_api', CREATE)).toMatchObject({ replayed: false, result: { ok: true } });
  });

  it('obeys Retry-After until its signal aborts', async () => {
    proxy.mishaps.push(refuse(429, 'rate_limited', { 'retry-after': '60' }));
    const signal = AbortSignal.timeout(500);
    await expect(client.call('call_api', CREATE, { signal })).rejects.toMatchObject({ name: 'TimeoutError' });
    expect(proxy.bodies).toHaveLength(1);
  });

  it('gives up after retryForMs with the call id, which then replays', async () => {
    proxy.mishaps.push(...Array(100).fill(lose));
    const error = await clientWith({ retryForMs: 200 })
      .call('call_api', CREATE)
      .catch((e) => e);
    expect(error).toMatchObject({ code: 'no_answer', cause: expect.anything() });
    expect(error.problem.outcome).toBeUndefined();

    proxy.mishaps.length = 0;
    expect((await client.call('call_api', CREATE, { callId: error.callId })).replayed).toBe(true);
    expect(host.requests).toHaveLength(1);
  });

  it.each<[string, Mishap]>([
    ['a redirect', (response) => response.writeHead(307, { location: `${host.url}/projects` }).end()],
    ['a web page', (response) => response.end('<html>')],
  ])('neither follows nor retries %s', async (_name, mishap) => {
    proxy.mishaps.push(mishap);
    await expect(client.tools()).rejects.toMatchObject({ code: 'unexpected_answer' });
    expect([proxy.bodies.length, host.requests.length]).toEqual([1, 0]);
  });
});

it('keeps the history of a run whose every first reply is lost', async () => {
  const losingOne = <T>(request: () => Promise<T>) => (proxy.mishaps.push(lose), request());
  expect(await losingOne(() => client.loadCheckpoint())).toBeUndefined();
  for (const state of [null, 'text', { turn: 2 }]) {
    await losingOne(() => client.saveCheckpoint(state));
    expect(await client.loadCheckpoint()).toEqual(state);
  }
  await losingOne(() => client.addEvents([{ eventId: 'e1', kind: 'thought' }]));
  await losingOne(() => client.complete({ status: 'succeeded', result: { answer: 42 } }));

  const run = `/admin/v1/runs/${runner.runId}`;
  expect((await hatchway.admin('GET', run)).body.status).toBe('succeeded');
  expect((await hatchway.admin('GET', `${run}/events`)).body.items).toMatchObject([{ eventId: 'e1' }]);
  await expect(client.tools()).rejects.toMatchObject({ code: 'run_not_active' });
});

it('refuses a bad address or token by name, and shows no token when logged', () => {
  for (const url of ['127.0.0.1:3000', 'http://', 'http://a:b@127.0.0.1', undefined]) {
    expect(() => clientWith({ url })).toThrow('"url"');
  }
  for (const runToken of ['', 'Bearer abc', undefined])
    expect(() => clientWith({ runToken })).toThrow('"runToken"');
  expect(inspect(client, { depth: 5 })).not.toContain(runner.token);
});
