import { eventually, startHatchway, startHost } from '../support/index.js';
import { create, holdAnswers, LIST, OPERATIONS, refusal, useService, writesAt } from '../support/service.js';

const service = useService((host) => ({
  hosts: [{ ...host.settings, idempotencyHeader: 'Idempotency-Key' }],
}));
const receiptsOf = async ({ runId }) =>
  (await service.hatchway.admin('GET', `/admin/v1/runs/${runId}`)).body.resultJson.receipts;
const failWrites = (status = 502) => {
  service.host.handler = ({ method }, response) => (method === 'GET' ? [] : response.writeHead(status).end());
};

describe('the same call id', () => {
  test('replays the result, whatever the order of keys', async () => {
    const runner = await service.hatchway.admit();
    const first = await runner.call('call_api', create({ a: 1, b: { c: 2, d: 3 } }), 'id');
    const again = await runner.call(
      'call_api',
      { body: { b: { d: 3, c: 2 }, a: 1 }, operationId: 'POST /items' },
      'id',
    );

    expect(first.body).toEqual({
      operationId: 'call_api',
      callId: 'id',
      replayed: false,
      result: {
        ok: true,
        status: 200,
        apiOperationId: 'POST /items',
        outcome: 'completed',
        contentType: 'application/json',
        data: { done: true },
      },
    });
    expect(again.text).toBe(first.text.replace('"replayed":false', '"replayed":true'));
    expect(service.host.requests).toHaveLength(1);
  });

  test.each([
    ['another body', 'call_api', create({ name: 'two' })],
    ['a read', 'call_api', LIST],
    ['arguments that are not valid', 'call_api', { nonsense: true }],
    ['another tool', 'search_api', { query: 'items' }],
  ])('with %s is a conflict that does not claim "not_sent"', async (_name, tool, args) => {
    const runner = await service.hatchway.admit();
    await runner.result('call_api', create(), 'id');
    const reply = await runner.call(tool, args, 'id');
    expect(refusal(reply)).toBe('409 call_id_conflict');
    expect(reply.body.outcome).toBeUndefined();
    expect(service.host.requests).toHaveLength(1);
  });

  test('in another run is another call, with another idempotency key', async () => {
    for (const runner of [await service.hatchway.admit(), await service.hatchway.admit()]) {
      expect((await runner.call('call_api', create(), 'id')).body.replayed).toBe(false);
      await runner.result('call_api', LIST);
    }
    const keys = service.host.requests.map(({ headers }) => headers['idempotency-key']);
    const uuid = expect.stringMatching(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
    expect(keys).toEqual([uuid, undefined, uuid, undefined]);
    expect(keys[0]).not.toBe(keys[2]);
  });

  test("replays although today's catalog and the task's mode would refuse it", async () => {
    const runner = await service.hatchway.admit();
    await runner.result('call_api', create(), 'id');
    await service.hatchway.admin('PATCH', `/admin/v1/companies/acme/tasks/${runner.binding.taskId}`, {
      workMode: 'ask',
    });
    const shrunk = await startHost(['GET /items']);
    const later = await startHatchway({
      hosts: [shrunk.settings],
      databaseUrl: service.hatchway.databaseUrl,
    });
    try {
      expect((await runner.at(later).call('call_api', create(), 'id')).body.replayed).toBe(true);
      expect(refusal(await runner.at(later).call('call_api', create()))).toBe('404 unknown_operation');
    } finally {
      await Promise.all([later.close(), shrunk.close()]);
    }
  });

  test('is not replayed once the run has ended, but its outcome can still be asked for', async () => {
    const runner = await service.hatchway.admit();
    await runner.result('call_api', create(), 'a/b ü');
    await service.hatchway.admin('POST', `/admin/v1/runs/${runner.runId}/stop`);

    const replay = await runner.call('call_api', create(), 'a/b ü');
    expect([refusal(replay), replay.body.outcome]).toEqual(['403 run_not_active', undefined]);
    expect((await runner.call('call_api', create(), 'unused')).body.outcome).toBe('not_sent');
    const status = await runner.request('GET', `/runner/v1/calls/${encodeURIComponent('a/b ü')}`);
    expect(status.body).toEqual({
      callId: 'a/b ü',
      tool: 'call_api',
      apiOperationId: 'POST /items',
      outcome: 'completed',
      status: 200,
    });
    expect(refusal(await runner.request('GET', '/runner/v1/calls/unused'))).toBe('404 call_not_found');
  });
});

describe('a call that sends nothing', () => {
  test.each([
    ['400 invalid_arguments', { ...create(), extra: 1 }],
    ['400 read_option_on_write', { ...create(), responseText: {} }],
    ['404 unknown_operation', { operationId: 'POST /item' }],
    [
      '403 company_mismatch',
      { operationId: 'POST /companies/{companyId}/items', pathParams: { companyId: 'x' } },
    ],
  ])('and is refused as %s leaves no receipt, and its id free', async (expected, args) => {
    const runner = await service.hatchway.admit();
    const reply = await runner.call('call_api', args, 'id');
    expect([refusal(reply), reply.body.outcome]).toEqual([expected, 'not_sent']);
    expect(await receiptsOf(runner)).toEqual([]);
    expect(service.host.requests).toEqual([]);
    expect((await runner.call('call_api', create(), 'id')).body.replayed).toBe(false);
  });

  test('is what a write without a call id is', async () => {
    const reply = await (await service.hatchway.admit()).call('call_api', create(), null);
    expect(refusal(reply)).toBe('400 invalid_arguments');
    expect(reply.body.detail).toContain('callId');
    expect(service.host.requests).toEqual([]);
  });

  test('because no connection was made frees its id and its receipt', async () => {
    const gone = await startHost(OPERATIONS);
    await gone.close();
    const cutOff = await startHatchway({ hosts: [gone.settings], databaseUrl: service.hatchway.databaseUrl });
    const runner = await service.hatchway.admit();
    const result = await runner.at(cutOff).result('call_api', create(), 'id').finally(cutOff.close);

    expect(result).toMatchObject({ ok: false, outcome: 'not_sent', error: 'api_transport_failure' });
    expect((await service.hatchway.admin('GET', `/admin/v1/runs/${runner.runId}`)).body.receiptCount).toBe(0);
    expect((await runner.call('call_api', create(), 'id')).body).toMatchObject({
      replayed: false,
      result: { ok: true },
    });
  });
});

describe('a blind retry under a new call id', () => {
  async function afterUnknownWrite() {
    const runner = await service.hatchway.admit();
    failWrites();
    expect((await runner.result('call_api', create({ a: 1, b: 2 }), 'lost')).outcome).toBe('unknown');
    const retry = async (from = runner) => refusal(await from.call('call_api', create({ b: 2, a: 1 })));
    return { runner, retry };
  }

  test('is refused in every run of the task, and in no other task', async () => {
    const { runner, retry } = await afterUnknownWrite();
    expect(await retry()).toBe('409 inspection_required');
    await service.hatchway.admin('DELETE', `/admin/v1/runs/${runner.runId}`);
    expect(await retry(await service.hatchway.admit(runner.binding))).toBe('409 inspection_required');
    expect(service.host.requests).toHaveLength(1);

    await retry(await service.hatchway.admit());
    await retry(await service.hatchway.admit({ ...runner.binding, companyId: 'globex' }));
    expect(service.host.requests).toHaveLength(3);
  });

  test('does not hold up a different write, or follow a known outcome', async () => {
    const { runner } = await afterUnknownWrite();
    failWrites(422);
    for (let copy = 0; copy < 2; copy++)
      expect((await runner.result('call_api', create())).outcome).toBe('rejected');
    expect(service.host.requests).toHaveLength(3);
  });

  test('is let through after a successful read of the host, but not after a failed one or a search', async () => {
    const { runner, retry } = await afterUnknownWrite();
    service.host.handler = (_request, response) => response.writeHead(404).end();
    await runner.result('call_api', LIST);
    await runner.result('search_api', { query: 'items' });
    expect(await retry()).toBe('409 inspection_required');

    failWrites();
    await runner.result('call_api', LIST);
    await retry();
    expect(writesAt(service.host)).toHaveLength(2);
    expect(await retry()).toBe('409 inspection_required');
  });

  test('is still refused after a read that began before the outcome became unknown', async () => {
    const runner = await service.hatchway.admit();
    const reads = holdAnswers(service.host, 'GET');
    const early = runner.result('call_api', LIST);
    await reads.arrived();
    failWrites();
    await runner.result('call_api', create());
    reads.release();
    expect((await early).ok).toBe(true);
    expect(refusal(await runner.call('call_api', create()))).toBe('409 inspection_required');
  });

  test('is let through once an admin has resolved the write', async () => {
    const { runner, retry } = await afterUnknownWrite();
    const unknown = async () =>
      (await service.hatchway.admin('GET', `/admin/v1/unknown-writes?runId=${runner.runId}`)).body.items;
    expect(await unknown()).toMatchObject([
      { callId: 'lost', target: `POST ${service.host.url}/items`, status: 502 },
    ]);

    const resolve = () => service.hatchway.admin('POST', `/admin/v1/runs/${runner.runId}/calls/lost/resolve`);
    const [first, again] = [await resolve(), await resolve()];
    expect([again.status, again.body]).toEqual([200, first.body]);
    const audit = `/admin/v1/audit?runId=${runner.runId}&action=admin.write_resolved`;
    expect((await service.hatchway.admin('GET', audit)).body.items).toHaveLength(1);
    expect(await unknown()).toEqual([]);
    await retry();
    expect(service.host.requests).toHaveLength(2);
  });
});

test('a write that outlasts its lease stays pending, because its process renews it', async () => {
  const { host } = service;
  const brisk = await startHatchway({ hosts: [host.settings], limits: { leaseMs: 3000 } });
  const answers = holdAnswers(host);
  try {
    const runner = await brisk.admit();
    const original = runner.result('call_api', create(), 'slow');
    await answers.arrived();
    await eventually(
      async () =>
        (await brisk.sql(`SELECT now() > created_at + '3.1 s' AS late FROM runner_receipts`))[0].late,
    );
    expect(refusal(await runner.call('call_api', create(), 'slow'))).toBe('409 call_in_progress');
    answers.release();
    expect((await original).outcome).toBe('completed');
  } finally {
    answers.release();
    await brisk.close();
  }
});

test('a write whose receipt took most of its lease to commit is not sent', async () => {
  const { host } = service;
  const brisk = await startHatchway({ hosts: [host.settings], limits: { leaseMs: 300 } });
  try {
    const runner = await brisk.admit();
    await brisk.sql(`
      CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.3); RETURN NEW; END';
      CREATE TRIGGER linger BEFORE INSERT ON runner_receipts FOR EACH ROW EXECUTE FUNCTION linger()`);
    expect(refusal(await runner.call('call_api', create()))).toBe('503 database_unavailable');
    expect([host.requests, await brisk.sql('SELECT FROM runner_receipts')]).toEqual([[], []]);
  } finally {
    await brisk.close();
  }
});

test('results that arrive together each reach their own receipt, with one audit record', async () => {
  const { hatchway, host } = service;
  const runner = await hatchway.admit();
  const ids = Array.from({ length: 30 }, (_, at) => `id-${at}`);
  const held: (() => void)[] = [];
  host.handler = ({ body }, response) => {
    held.push(() =>
      response.writeHead(body.includes('7') ? 500 : 201, { 'content-type': 'application/json' }).end(body),
    );
    if (held.length === ids.length) for (const answer of held) answer();
  };
  const sendAll = () => Promise.all(ids.map((id) => runner.result('call_api', create({ id }), id)));

  const first = await sendAll();
  expect(first.map(({ data, outcome }) => [data.id, outcome])).toEqual(
    ids.map((id) => [id, id.includes('7') ? 'unknown' : 'completed']),
  );
  expect(await sendAll()).toEqual(first);
  const [audit] = await hatchway.sql(
    `SELECT count(*)::int AS records, count(DISTINCT created_at)::int AS commits FROM runner_audit WHERE run_id = $1 AND action = 'runner.api_called'`,
    [runner.runId],
  );
  expect([audit.records, host.requests.length]).toEqual([30, 30]);
  expect(audit.commits).toBeLessThan(30);
});

test('the 512th write of a run is sent and the 513th is not, while reads and replays go on', async () => {
  const runner = await service.hatchway.admit();
  const write = (number: number) => runner.call('call_api', create({ number }), `write-${number}`);
  for (let batch = 0; batch < 500; batch += 20) {
    await Promise.all(Array.from({ length: 20 }, (_, index) => write(batch + index)));
  }
  const last = await Promise.all(Array.from({ length: 20 }, (_, index) => write(500 + index)));

  expect(last.filter(({ status }) => status === 200)).toHaveLength(12);
  expect(last.filter((reply) => refusal(reply) === '409 receipt_limit')).toHaveLength(8);
  expect(service.host.requests).toHaveLength(512);
  expect((await write(0)).body.replayed).toBe(true);
  expect((await runner.result('call_api', LIST, 'a-read')).ok).toBe(true);
});

test('a write gets one audit record and one listed receipt, both without content; a read gets neither', async () => {
  const runner = await service.hatchway.admit();
  for (const args of [create(), create()]) await runner.result('call_api', args, 'id');
  await runner.result('call_api', LIST);

  const call = { callId: 'id', tool: 'call_api', host: 'api', apiOperationId: 'POST /items', status: 200 };
  const facts = { ...call, outcome: 'completed', createdAt: expect.any(String) };
  const audit = await service.hatchway.admin(
    'GET',
    `/admin/v1/audit?runId=${runner.runId}&action=runner.api_called`,
  );
  const subject = { companyId: 'acme', agentId: 'agent-1', runId: runner.runId };
  expect(audit.body.items).toEqual([
    { id: expect.any(Number), action: 'runner.api_called', ...subject, ...facts },
  ]);
  expect(await receiptsOf(runner)).toEqual([facts]);
});
