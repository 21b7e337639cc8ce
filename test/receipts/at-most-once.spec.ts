import { request } from 'node:http';
import {
  eventually,
  type HatchwayProcess,
  spawnHatchway,
  startHost,
  type TestHost,
} from '../support/index.js';
import { create, forget, holdAnswers, LIST, OPERATIONS, refusal, writesAt } from '../support/service.js';

describe('two processes on one database', () => {
  let host: TestHost;
  let first: HatchwayProcess;
  let second: HatchwayProcess;

  const spawn = (limits = {}) =>
    spawnHatchway({ hosts: [host.settings], databaseUrl: first?.databaseUrl, limits });

  beforeAll(async () => {
    host = await startHost(OPERATIONS);
    first = await spawn();
    second = await spawn();
  });
  beforeEach(() => forget(host));
  afterAll(() => Promise.all([first.close(), second.close(), host.close()]));

  test('50 concurrent copies of a call make one write', async () => {
    const runner = await first.admit();
    const copies = Array.from({ length: 50 }, (_, index) => runner.at(index % 2 ? first : second));
    const replies = await Promise.all(copies.map((copy) => copy.call('call_api', create(), 'repeat')));

    expect(host.requests).toHaveLength(1);
    const answered = replies.filter(({ status }) => status === 200);
    expect(answered.filter(({ body }) => !body.replayed)).toHaveLength(1);
    for (const reply of replies) {
      if (reply.status === 200) expect(reply.body.result).toEqual(answered[0].body.result);
      else expect([refusal(reply), reply.body.outcome]).toEqual(['409 call_in_progress', undefined]);
    }
  });

  test('50 concurrent copies under different call ids make one write while it is pending', async () => {
    const runner = await first.admit();
    const answers = holdAnswers(host);
    let refused = 0;
    const replies = Array.from({ length: 50 }, async (_, index) => {
      const reply = await runner.at(index % 2 ? first : second).call('call_api', create());
      if (refusal(reply) === '409 call_in_progress') refused++;
    });
    await eventually(() => refused === 49);
    answers.release();
    await Promise.all(replies);
    expect(host.requests).toHaveLength(1);
  });

  test('a reset on a reused connection is not sent again', async () => {
    const runner = await first.admit();
    host.handler = ({ method }, response) =>
      method === 'GET' ? [] : response.socket!.resetAndDestroy() && undefined;
    // A busy machine can outlast the pool's idle time, so try until the connection really was reused.
    const { callId, result } = await eventually(async () => {
      host.requests.length = 0;
      const callId = crypto.randomUUID();
      await runner.result('call_api', LIST);
      const result = await runner.result('call_api', create(), callId);
      return host.requests[0].remotePort === host.requests[1].remotePort && { callId, result };
    });

    expect(result).toMatchObject({ ok: false, outcome: 'unknown', error: 'api_transport_failure' });
    const again = await runner.at(second).call('call_api', create(), callId);
    expect(again.body).toMatchObject({ replayed: true, result });
    expect(writesAt(host)).toHaveLength(1);
  });

  test('kill -9 between send and record leaves one write, and an unknown outcome after a restart', async () => {
    const doomed = await spawn({ leaseMs: 1500 });
    const runner = await doomed.admit();
    const answers = holdAnswers(host);
    const lost = runner.call('call_api', create(), 'crash').catch(() => 'no reply');
    await answers.arrived();
    await doomed.kill();
    answers.release();
    expect(await lost).toBe('no reply');

    const restarted = await spawn({ leaseMs: 1500 });
    try {
      const repeat = await eventually(async () => {
        const reply = await runner.at(restarted).call('call_api', create(), 'crash');
        return refusal(reply) !== '409 call_in_progress' && reply.body;
      });
      expect(repeat).toMatchObject({ replayed: true, result: { ok: false, outcome: 'unknown' } });
      expect(refusal(await runner.at(restarted).call('call_api', create()))).toBe('409 inspection_required');
      expect(host.requests).toHaveLength(1);

      const audit = `/admin/v1/audit?action=runner.api_called&runId=${runner.runId}`;
      const record = await eventually(async () => (await restarted.admin('GET', audit)).body.items[0]);
      expect(record).toMatchObject({ callId: 'crash', outcome: 'unknown' });
    } finally {
      await restarted.close();
    }
  });

  test("a paused process's lapsed lease reads as unknown, until its real result replaces that", async () => {
    const paused = await spawn({ leaseMs: 1500 });
    try {
      const runner = await paused.admit();
      const answers = holdAnswers(host);
      const original = runner.call('call_api', create(), 'late');
      await answers.arrived();
      process.kill(paused.pid, 'SIGSTOP');
      const repeat = () => runner.at(second).call('call_api', create(), 'late');
      await eventually(async () => (await repeat()).body.result?.outcome === 'unknown');

      process.kill(paused.pid, 'SIGCONT');
      answers.release();
      expect((await original).body.result.outcome).toBe('completed');
      expect((await repeat()).body).toMatchObject({ replayed: true, result: { outcome: 'completed' } });
      expect(
        (await second.admin('GET', `/admin/v1/unknown-writes?runId=${runner.runId}`)).body.items,
      ).toEqual([]);

      // A model that saw only "unknown" still has to look before it tries again.
      expect(refusal(await runner.call('call_api', create()))).toBe('409 inspection_required');
      expect(host.requests).toHaveLength(1);
      await runner.result('call_api', LIST);
      expect((await runner.result('call_api', create())).outcome).toBe('completed');
    } finally {
      await paused.kill();
    }
  });

  test('a runner that hangs up does not cancel its write', async () => {
    const runner = await first.admit();
    const answers = holdAnswers(host);
    const headers = { authorization: `Bearer ${runner.token}` };
    const call = request(`${first.url}/runner/v1/tools/call_api`, { method: 'POST', headers });
    call.on('error', () => undefined).end(JSON.stringify({ callId: 'gone', arguments: create() }));
    await answers.arrived();
    call.destroy();
    expect((await runner.request('GET', '/runner/v1/calls/gone')).body.outcome).toBe('pending');
    answers.release();

    await eventually(async () => (await runner.request('GET', '/runner/v1/calls/gone')).body.status === 200);
    const again = await runner.at(second).call('call_api', create(), 'gone');
    expect(again.body).toMatchObject({
      replayed: true,
      result: { outcome: 'completed', data: { done: true } },
    });
    expect(host.requests).toHaveLength(1);
  });

  test('a stop on one process holds for the very next call on the other', async () => {
    const runner = (await first.admit()).at(second);
    await runner.result('call_api', LIST);
    await first.admin('POST', `/admin/v1/runs/${runner.runId}/stop`);
    expect(refusal(await runner.call('call_api', LIST))).toBe('403 run_not_active');
  });

  test('SIGTERM lets a write in flight finish and be recorded, and takes no new call', async () => {
    const stopping = await spawn();
    const runner = await stopping.admit();
    const answers = holdAnswers(host);
    const inFlight = runner.call('call_api', create(), 'last');
    await answers.arrived();
    const exited = stopping.close();
    await eventually(async () => (await fetch(`${stopping.url}/readyz`)).status === 503);
    expect(refusal(await runner.call('call_api', create({ name: 'two' })))).toBe('503 shutting_down');

    answers.release();
    expect((await inFlight).body.result).toMatchObject({ outcome: 'completed' });
    expect((await exited).code).toBe(0);
    expect((await runner.at(first).call('call_api', create(), 'last')).body.replayed).toBe(true);
    expect(host.requests).toHaveLength(1);
  });
});
