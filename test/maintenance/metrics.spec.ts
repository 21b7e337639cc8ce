import { KIB } from '../../config/index.js';
import { READ, type Rig, startRig, TOKEN, WRITE } from '../capture/rig.js';

let rig: Rig;
beforeAll(async () => void (rig = await startRig()));
afterAll(() => rig.close());

async function scrape(): Promise<Record<string, number>> {
  const lines = (await rig.admin('GET', '/metrics')).text.split('\n');
  const samples = lines.filter((line) => line.startsWith('hatchway_')).map((line) => line.split(' '));
  return Object.fromEntries(samples.map(([series, value]) => [series, Number(value)]));
}

test('calls, latency, captured bytes, refusals and the backlog are counted', async () => {
  const runner = await rig.admit();
  await runner.call('call_api', WRITE, 'first');
  await runner.call('call_api', WRITE, 'first');
  await rig.save(runner, 'x'.repeat(30 * KIB));
  await runner.call('call_api', { operationId: 'GET /nothing' });
  rig.serve('Broken', { status: 500 });
  await runner.call('call_api', WRITE);

  expect(await scrape()).toMatchObject({
    'hatchway_tool_calls_total{tool="call_api",outcome="completed"}': 1,
    'hatchway_tool_calls_total{tool="call_api",outcome="replayed"}': 1,
    'hatchway_tool_calls_total{tool="call_api",outcome="refused"}': 1,
    'hatchway_tool_calls_total{tool="call_api",outcome="unknown"}': 1,
    'hatchway_tool_calls_total{tool="save_api_response",outcome="completed"}': 1,
    'hatchway_tool_errors_total{tool="call_api",error="api_error"}': 1,
    'hatchway_tool_call_duration_seconds_count{tool="call_api"}': 4,
    'hatchway_refusals_total{code="unknown_operation"}': 1,
    hatchway_captured_bytes_total: 30 * KIB,
    hatchway_unknown_writes: 1,
    hatchway_unreconciled_bytes: 0,
    hatchway_database_up: 1,
  });
});

test('nothing that a caller or a host sends becomes a series', async () => {
  async function invent(name: string) {
    const runner = await rig.admit({ companyId: name, agentId: name });
    await runner.call(name, {});
    await runner.call('call_api', { operationId: `GET /${name}` });
    await runner.request('GET', `/runner/v1/${name}`);
    rig.serve(JSON.stringify({ error: name, token: TOKEN }), { status: 400, type: 'application/json' });
    await runner.call('call_api', READ);
    return Object.keys(await scrape());
  }
  const series = await invent('invented_first');
  expect(await invent('invented_second')).toEqual(series);
  expect((await rig.admin('GET', '/metrics')).text).not.toMatch(/invented|host-token/);
});
