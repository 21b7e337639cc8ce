import { resolveSettings } from '../../config/index.js';
import { mayBeEnvelope, recognise } from '../../src/dispatch/envelopes/recognise.js';
import { answerJson, bodyOf } from '../scripts/support.js';
import type { Runner } from '../support/index.js';
import { create, LIST, useService } from '../support/service.js';

describe('the shape of a body', () => {
  const judge = (id: string, body: unknown) => {
    const [method, path] = id.split(' ');
    const isWrite = method !== 'GET';
    return (
      (mayBeEnvelope(JSON.stringify(body, null, 1)) && recognise(body, { path, isWrite }, isWrite)) || 'none'
    );
  };
  const errors = [{ message: 'No.' }];

  it.each([
    { ok: false, error: 'not_in_channel' },
    { ok: false, error: 'missing_scope', needed: 'a', provided: 'b', response_metadata: { messages: ['x'] } },
    { ok: false, error_code: 400, description: 'Bad Request', parameters: { retry_after: 3 } },
    { ok: 0, errmsg: 'no such command', code: 59, codeName: 'CommandNotFound' },
    { success: false, errors, messages: [], result: null },
    { success: false, error: 'No.', error_info: 'See the docs', data: null, additional_data: null },
    { success: false, 'error-codes': ['invalid-input-secret'] },
    { success: false, processId: 'A1', requestId: 'r', reasons: [{ code: 5, message: 'No.' }] },
    { success: false, id: null, errors },
    { success: false, name: 'ValidationError', message: 'No.' },
    { Success: 'false', ErrorMessage: 'No.' },
    { isSuccess: false, error: { code: 7 }, data: { field: 'a' } },
    { errors },
    { errors, data: null, extensions: { cost: 1 } },
    { errors: { title: ['is blank'] }, status: 422, request_id: 'r' },
    { errors: 'Not Found' },
    { errors, took_ms: 3, server: 'eu-1' },
    { errors, server_time: 1798200000 },
    { success: false, error: 'declined', processed_at: '2026-01-01' },
  ])('is an error: %j', (body) => {
    expect([judge('GET /a', body), judge('POST /a', body)]).toEqual(['error', 'error']);
  });

  it.each<[string, unknown]>([
    ['GET /deliveries/{id}', { id: 7, success: false, error: 'timeout' }],
    ['GET /deliveries/{id}', { delivery_id: 7, tries: 2, success: false, error: 'timeout' }],
    ['GET /checks/disk', { name: 'disk', free: 3, ok: false, error: 'full' }],
    ['GET /imports/{id}', { id: 7, errors }],
    ['GET /runs/last', { finishedAt: '2026-01-01', success: false, errors }],
    ['GET /imports/{id}', { status: 'completed', errors }],
    ['GET /imports/{id}', { total: 3, done: 2, failed: 1, errors }],
    ['GET /imports/{id}/errors', { errors }],
    ['GET /keys/{key}/validate', { errors }],
    ['GET /rules/check', { valid: false, errors }],
    ['GET /stats', { errors: 3, warnings: 2 }],
    ['GET /health', { ok: false, checks: { db: 'down' } }],
    ['GET /log', [{ success: false, error: 'timeout' }]],
    ['POST /runs', { id: 7, name: 'nightly', success: false, error: 'timeout' }],
    ['POST /a', { ok: true, error: null, errors: [], item: { ok: false, error: 'x' } }],
    ['POST /a', { took: 3, errors: false, items: [1] }],
  ])('is a record: %s %j', (id, body) => expect(judge(id, body)).toBe('none'));

  it.each<[string, unknown, string]>([
    ['GET /a', { data: { a: null }, errors }, 'partial'],
    ['GET /a', { results: [1], errors }, 'partial'],
    ['POST /a', { took: 3, errors: true, items: [1] }, 'partial'],
    ['POST /a', { new_count: 2, errors }, 'partial'],
    ['POST /a', { success: false, created: [1], errors }, 'partial'],
    [
      'POST /a',
      [
        { id: 1, success: true },
        { success: false, errors },
      ],
      'partial',
    ],
    ['POST /a', [{ errors }, { errors }], 'error'],
    ['POST /a', { success: false }, 'doubt'],
    ['POST /a', { id: 'req_1', errors }, 'doubt'],
    ['GET /a', { shard: 3, errors }, 'doubt'],
    ['GET /accounts/{id}', { ok: false, error: 'not_found', account_id: 7 }, 'doubt'],
    ['GET /a', { success: false, error: 'not found', url: '/a' }, 'doubt'],
    ['POST /a', { success: false, id: 'r1', error: 'No.' }, 'doubt'],
    ['POST /a', { jsonrpc: '2.0', id: 1, error: { code: -32601 } }, 'doubt'],
    ['GET /a', { stat: 'fail', code: 100, message: 'No.' }, 'doubt'],
  ])('of %s %j is %s', (id, body, finding) => expect(judge(id, body)).toBe(finding));
});

describe('through the service', () => {
  const NOT_IN_CHANNEL = { ok: false, error: 'not_in_channel' };
  const REJECTED = { ok: false, status: 200, error: 'api_error', outcome: 'rejected' };
  const RULES = {
    status: { Status: 'x', status: 'ERR*' },
    code: { 'body.code': { $ne: [0, 200] } },
    nested: [{ meta: { rc: ['bad', 'worse'] } }, 'fault'],
    range: { code: { $gte: 400 }, kind: 'a' },
    off: false,
  };
  const service = useService(({ settings }) => ({
    hosts: [
      {
        ...settings,
        rules: [
          ...Object.entries(RULES).map(([id, errorWhen]) => ({ match: `GET /items/${id}`, errorWhen })),
          { match: 'GET /items/off', declare: true, errorWhen: false },
          { match: 'GET /items/*', when: { 'query.raw': '*' }, errorWhen: false },
          { match: 'GET /items/hidden', redact: ['ok', 'errors.message'] },
        ],
      },
    ],
    limits: { smallCaptureBytes: 400_000, sensitiveResponseBytes: 400_000 },
  }));
  let runner: Runner;
  beforeEach(async () => {
    runner = await service.hatchway.admit();
  });
  const answered = (body: unknown, args: object = LIST, tool = 'call_api', headers = {}) => {
    service.host.handler = (_request, response) => answerJson(response, 200, JSON.stringify(body), headers);
    return runner.result(tool, args);
  };
  const item = (id: string, query = {}) => ({ operationId: 'GET /items/{id}', pathParams: { id }, query });

  it.each<[string, object, string?]>([
    ['a read', LIST],
    ['a write', create()],
    ['select', { ...LIST, select: ['ok'] }],
    ['a walk', { ...LIST, pages: 3 }],
    ['a window', { ...LIST, responseText: {} }],
    ['a saved response', LIST, 'save_api_response'],
  ])('an envelope rejects %s, and is never stored', async (_name, args, tool = 'call_api') => {
    const result = await answered(NOT_IN_CHANNEL, args, tool);
    expect(result).toMatchObject({ ...REJECTED, data: NOT_IN_CHANNEL });
    const large = await answered({ ...NOT_IN_CHANNEL, detail: 'x'.repeat(100_000) }, args, tool);
    expect(large).toMatchObject({
      ...REJECTED,
      truncated: true,
      data: expect.stringContaining('not_in_channel'),
    });
    expect([result.artifact, large.artifact]).toEqual([undefined, undefined]);
  });

  it('is seen in JSON that is called text, but not in a file', async () => {
    const asText = await answered(NOT_IN_CHANNEL, LIST, 'call_api', { 'content-type': 'text/plain' });
    const asFile = await answered(NOT_IN_CHANNEL, LIST, 'call_api', {
      'content-disposition': 'inline; filename="a.json"',
    });
    expect([asText.ok, asFile.ok]).toEqual([false, true]);
  });

  it('ends a walk with the items so far, and the cause', async () => {
    service.host.handler = ({ url }, response) =>
      url.includes('page=2')
        ? NOT_IN_CHANNEL
        : answerJson(response, 200, '[1]', { link: '</items?page=2>; rel="next"' });
    expect(await runner.result('call_api', { ...LIST, pages: 3 })).toMatchObject({
      ...REJECTED,
      data: [1],
      guidance: expect.stringContaining('not_in_channel'),
    });
    const script = await runner.result('run_script', { code: `await api.all(${JSON.stringify(LIST)})` });
    expect(script).toMatchObject({
      state: 'failed',
      call: { result: { error: 'api_error', data: NOT_IN_CHANNEL } },
    });
  });

  it('fails a script, whose resumption sends the write again', async () => {
    const code = `for (const to of [1, 2, 3]) await api.call({ operationId: 'POST /items', body: { to } })`;
    service.host.handler = (request) => (bodyOf(request).to === 2 ? NOT_IN_CHANNEL : { ok: true });
    const { state, scriptId, writes } = await runner.result('run_script', { code });
    expect([state, writes.map(({ outcome }) => outcome)]).toEqual(['failed', ['completed', 'rejected']]);
    service.host.handler = () => ({ ok: true });
    expect(await runner.result('run_script', { code, resume: scriptId })).toMatchObject({ skippedWrites: 1 });
    expect(service.host.requests.map((request) => bodyOf(request).to)).toEqual([1, 2, 2, 3]);
  });

  describe('errors beside data', () => {
    const errors = [{ message: 'No access.', path: ['b', 0] }];
    const WARNED = { ok: true, warnings: [expect.stringContaining('"No access." at b.0')] };

    it('are a warning that select, an artifact and a script keep', async () => {
      const body = { data: { a: 1, b: null }, errors };
      expect(await answered(body, { ...LIST, select: ['data.a'] })).toMatchObject(WARNED);
      expect(
        await answered(body, { code: `await api.call(${JSON.stringify(LIST)})` }, 'run_script'),
      ).toMatchObject(WARNED);
      expect(await answered({ data: 'x'.repeat(300_000), errors })).toMatchObject({
        ...WARNED,
        artifact: {},
      });
    });

    it('are noticed at either end of a body that is too large for memory', async () => {
      const data = Array.from({ length: 20_000 }, () => ({ errors: ['of a record'] }));
      for (const body of [
        { data, errors },
        { errors, data },
      ])
        expect((await answered(body)).warnings).toEqual([expect.stringContaining('has errors')]);
      expect((await answered({ data })).warnings).toBeUndefined();
    });

    it('say that a mutation may be partly done, if they have turned it into null', async () => {
      expect(await answered({ data: null, errors }, create())).toMatchObject({
        ...REJECTED,
        warnings: [expect.stringContaining('may be done')],
      });
    });

    it('are judged before a rule redacts them, and quoted after', async () => {
      expect(await answered(NOT_IN_CHANNEL, item('hidden'))).toMatchObject(REJECTED);
      const result = await answered({ data: {}, errors }, item('hidden'));
      expect(result.warnings).toEqual([expect.stringContaining('"[redacted]" at b.0')]);
    });
  });

  it.each<[string, object, boolean]>([
    ['status', { Status: 'x', status: 'error' }, false],
    ['status', { status: 'error', items: [1] }, true],
    ['status', NOT_IN_CHANNEL, false],
    ['code', { code: 40001, id: 1 }, false],
    ['code', { code: '0' }, true],
    ['code', { items: [] }, true],
    ['nested', { meta: { rc: 'worse' } }, false],
    ['nested', { fault: { text: 'No.' } }, false],
    ['nested', { meta: { rc: 'ok' }, fault: null }, true],
    ['range', { code: 404, kind: 'a' }, false],
    ['range', { code: 200, kind: 'a' }, true],
    ['other', { code: 404, kind: 'a' }, true],
  ])('errorWhen %s makes ok of %j %s', async (id, body, ok) => {
    expect(await answered(body, item(id))).toMatchObject({ ok, data: body });
  });

  it('errorWhen: false turns it off, unless another operation on the path has it on', async () => {
    for (const args of [{ operationId: 'GET /items/off' }, item('7', { raw: 1 })])
      expect(await answered(NOT_IN_CHANNEL, args)).toMatchObject({ ok: true, outcome: 'completed' });
    expect(await answered(NOT_IN_CHANNEL, item('off'))).toMatchObject(REJECTED);
  });

  it.each([{}, 'code != 0', { code: { $not: 0 } }, 7])('errorWhen: %j stops the start', (errorWhen) => {
    const values = { hosts: [{ ...service.host.settings, rules: [{ match: '* /**', errorWhen }] }] };
    expect(() => resolveSettings({ values, source: 'test', directory: '.' }, {})).toThrow(
      /errorWhen.*must be/,
    );
  });
});
