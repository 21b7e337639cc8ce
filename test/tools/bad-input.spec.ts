import { once } from 'node:events';
import { connect } from 'node:net';
import { MIB } from '../../config/index.js';
import { type Runner, send } from '../support/index.js';
import { create, LIST, refusal, useService } from '../support/service.js';

const service = useService(() => ({ limits: { requestsPerMinute: 1e9 } }));
let runner: Runner;
beforeAll(async () => {
  runner = await service.hatchway.admit();
});

const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);
const envelope = (args: string) => `{"callId":"${crypto.randomUUID()}","arguments":${args}}`;
const withBody = (body: string) => envelope(`{"operationId":"POST /items","body":${body}}`);
const post = (body: unknown, tool = 'call_api') => runner.request('POST', `/runner/v1/tools/${tool}`, body);

describe('a tool call', () => {
  test.each([
    ['broken JSON', '{"arguments": {', 400, /not valid JSON/],
    ['bytes that are not UTF-8', Buffer.from('{"callId":"\xff"}', 'latin1'), 400, /UTF-8/],
    ['an array', '[]', 400, /JSON object/],
    ['null', 'null', 400, /JSON object/],
    ['no body', undefined, 400, /"operationId" is required/],
    ['arguments outside "arguments"', LIST, 400, /inside "arguments"/],
    ['a numeric call id', { callId: 1, arguments: LIST }, 400, /"callId" must be a string/],
    ['a call id of 201 characters', { callId: 'x'.repeat(201), arguments: LIST }, 400, /1 to 200/],
    ['NUL in the call id', { callId: 'a\0', arguments: LIST }, 400, /NUL/],
    ['a lone surrogate in the call id', '{"callId":"\\ud800"}', 400, /surrogate/],
    ['NUL in the operation', { arguments: { operationId: 'GET /\0' } }, 400, /NUL/],
    [
      'NUL in a path value',
      { arguments: { operationId: 'GET /items/{id}', pathParams: { id: '\0' } } },
      400,
      /control/,
    ],
    ['a number for arguments', { arguments: 5 }, 400, /JSON object/],
    ['an array for query', { arguments: { ...LIST, query: [1] } }, 400, /"query" must be a JSON object/],
    ['an unknown argument', { arguments: { ...LIST, parms: {} } }, 400, /"parms" is not known/],
    ['__proto__ as an argument', envelope('{"operationId":"GET /items","__proto__":{}}'), 400, /"__proto__"/],
    ['129 levels in the body', withBody(nested(129)), 400, /128 levels/],
    ['a million levels', withBody(nested(1e6)), 400, /128 levels/],
    ['a million levels inside a string', withBody(`"${nested(1e6)}"`), 400, /128 levels/],
    ['a body one byte past 10 MiB', withBody(`["${'x'.repeat(10 * MIB - 3)}"]`), 413, /10485760/],
    ['a request far past the limit', withBody(`"${'x'.repeat(32 * MIB)}"`), 413, /Send less/],
    ['a URL past 16 KiB', { arguments: { ...LIST, query: { q: 'x'.repeat(16_384) } } }, 413, /URL/],
  ])('with %s is refused, and says why', async (_name, body, status, detail) => {
    const reply = await post(body);
    expect(reply.headers.get('content-type')).toContain('application/problem+json');
    expect(reply.body).toMatchObject({
      status,
      code: expect.any(String),
      detail: expect.stringMatching(detail),
    });
    expect(reply.text.length).toBeLessThan(1000);
    expect(service.host.requests).toEqual([]);
  });

  test.each([
    ['128 levels', nested(128)],
    ['exactly 10 MiB', `["${'x'.repeat(10 * MIB - 4)}"]`],
    ['NUL, a lone surrogate and __proto__', '{"a":"\\u0000\\ud800","__proto__":{"b":null},"c":"","d":"12"}'],
  ])('with a body of %s sends it untouched', async (_name, body) => {
    expect((await post(withBody(body))).body.result.outcome).toBe('completed');
    expect(service.host.requests[0].body.toString() === body).toBe(true);
  });

  test('of an unknown tool names the known ones', async () => {
    const reply = await post({}, 'constructor');
    expect(refusal(reply)).toBe('404 unknown_tool');
    expect(reply.body.detail).toContain('search_api, call_api');
  });

  test('of an unknown operation names the nearest', async () => {
    const reply = await runner.call('call_api', { operationId: 'GET /item/{id}' });
    expect(refusal(reply)).toBe('404 unknown_operation');
    expect(reply.body.detail).toContain('GET /items/{id}');
  });

  test.each([
    [
      { ...LIST, host: null, query: '', body: null, contentType: '', files: null, responseText: '' },
      'GET /items ',
    ],
    [
      { operationId: 'GET /items/{id}', pathParams: '{"id": 7}', query: '{"a":[1,2]}' },
      'GET /items/7?a=1&a=2 ',
    ],
    [{ ...LIST, responseText: { limitBytes: '100' } }, 'GET /items '],
    [create('{"id":9007199254740993}'), 'POST /items {"id":9007199254740993}'],
    [JSON.stringify(LIST), 'GET /items '],
  ])('with the sloppy arguments %j is repaired', async (args, expected) => {
    await runner.result('call_api', args);
    expect(service.host.requests.map(({ method, url, body }) => `${method} ${url} ${body}`)).toEqual([
      expected,
    ]);
  });
});

describe('an admin request', () => {
  const binding = { companyId: 'acme', agentId: 'a', taskId: 't' };

  test.each([
    ['POST', '/runs', '{', 400, /not valid JSON/],
    ['POST', '/runs', {}, 400, /"companyId" is required/],
    ['POST', '/runs', { ...binding, taskId: 7 }, 400, /"taskId" must be a string/],
    ['POST', '/runs', { ...binding, agentId: 'a\0' }, 400, /NUL/],
    ['POST', '/runs', { ...binding, workMode: 'plan' }, 400, /standard, ask, planning, skill_test/],
    ['POST', '/runs', { ...binding, scope: 'board' }, 400, /"scope" is not known/],
    ['POST', '/runs', { ...binding, hostTokens: { api: 'a\r\nb' } }, 400, /hostTokens/],
    ['POST', '/runs', { ...binding, workspace: { type: 'local', root: '/' } }, 400, /localRoots/],
    ['POST', '/runs', { ...binding, provider: 'x'.repeat(2 * MIB) }, 413, /Send less/],
    ['GET', '/runs?limit=many', undefined, 400, /"limit" must be a whole number/],
    ['GET', '/runs?companyId=%00', undefined, 400, /NUL/],
    ['GET', '/runs/%00', undefined, 400, /NUL/],
    ['GET', '/runs/%E0%A4', undefined, 400, /url/i],
    ['GET', '/runs/none', undefined, 404, /no run/],
    ['PATCH', '/companies/acme/agents/agent-1', { monthlyBudgetUsd: -1 }, 400, /monthlyBudgetUsd/],
    ['PATCH', '/companies/acme/tasks/none', {}, 404, /no such task/],
    ['GET', '/nothing', undefined, 404, /nothing/],
  ])('%s %s, case %#, is refused, and says why', async (method, path, body, status, detail) => {
    const reply = await service.hatchway.admin(method, `/admin/v1${path}`, body);
    expect(reply.body).toMatchObject({ status, detail: expect.stringMatching(detail) });
  });

  test.each(['application/x-www-form-urlencoded', 'text/plain', 'nonsense'])(
    'is read as JSON under the type %s, which curl and fetch may send',
    async (type) => {
      const headers = {
        authorization: `Bearer ${service.hatchway.settings.adminToken}`,
        'content-type': type,
      };
      const body = `\ufeff${JSON.stringify(binding)}`;
      expect(
        (await fetch(`${service.hatchway.url}/admin/v1/runs`, { method: 'POST', headers, body })).status,
      ).toBe(201);
    },
  );
});

test('a caller with no token is refused before its body is read', async () => {
  const socket = connect(Number(new URL(service.hatchway.url).port), '127.0.0.1');
  socket.write(`POST /runner/v1/tools/call_api HTTP/1.1\r\nHost: x\r\nContent-Length: ${MIB}\r\n\r\n{`);
  const [answer] = await once(socket, 'data');
  socket.destroy();
  expect(String(answer)).toMatch(/^HTTP\/1.1 401/);
  expect((await send(`${service.hatchway.url}/healthz`, undefined, 'GET')).status).toBe(200);
});
