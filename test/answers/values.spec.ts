import { answerJson } from '../scripts/support.js';
import type { Runner } from '../support/index.js';
import { refusal, useService } from '../support/service.js';
import { planner } from '../dispatch/planning.js';

const query = (name: string, schema: object, more = {}) => ({ name, in: 'query', schema, ...more });
const id = { name: 'id', in: 'path', required: true, schema: { type: 'string' } };
const FILTERS = [
  query('ids', { type: 'array', items: { type: 'integer' } }),
  query('label', { type: 'string' }),
  query('filter', { type: 'object' }, { style: 'deepObject' }),
  query('flat', { type: 'object', properties: { owner: {} } }),
  { name: 'json', in: 'query', content: { 'application/json': { schema: { type: 'object' } } } },
];
const PATHS = {
  '/issues': { parameters: FILTERS, get: {}, delete: {}, post: {} },
  '/issues/{id}': { parameters: [id], get: {}, put: {} },
  '/jobs/{id}': { parameters: [id], get: {} },
  '/users': { get: { parameters: [query('cursor', { type: 'string' })] }, post: {} },
  '/members': { get: { parameters: [query('starting_after', { type: 'string' })] } },
};
const service = useService(
  ({ settings }) => ({
    hosts: [
      {
        ...settings,
        rules: [
          { match: '* /users', redact: ['email', 'users.email', 'next_token'] },
          { match: 'GET /members', redact: ['data.id'] },
          { match: 'GET /issues/*', redact: ['password'] },
          { match: 'PUT /issues/*', headerParams: ['X-Note'] },
        ],
      },
    ],
  }),
  PATHS,
);
let runner: Runner;
beforeEach(async () => {
  runner = await service.hatchway.admit();
});
const call = (operationId: string, args: object = {}) => runner.call('call_api', { operationId, ...args });
const result = (operationId: string, args: object = {}) =>
  runner.result('call_api', { operationId, ...args });
const script = (code: string) => runner.result('run_script', { code });
const base64 = (text: string) => Buffer.from(text).toString('base64');

describe('a query value that is empty', () => {
  const EMPTY = [
    [{ ids: [] }, 'ids'],
    [{ ids: null }, 'ids'],
    [{ ids: '[]' }, 'ids'],
    [{ ids: [1, null] }, 'ids[1]'],
    [{ label: 'a', other: [] }, 'other'],
    [{ filter: {} }, 'filter'],
    [{ filter: { state: 'open', ids: [] } }, 'filter[ids]'],
    [{ flat: { owner: null } }, 'flat[owner]'],
    [{ json: { label: [] } }, 'json[label]'],
  ] as const;

  it.each([...EMPTY, [{ ids: '' }, 'ids']])('refuses a write: %j', async (given, name) => {
    const reply = await call('DELETE /issues', { query: given });
    expect([refusal(reply), service.host.requests]).toEqual(['400 invalid_arguments', []]);
    expect(reply.body.detail).toContain(`"${name}"`);
  });

  it.each(EMPTY)('is a warning on a read: %j', async (given, name) => {
    expect(await result('GET /issues', { query: given })).toMatchObject({
      ok: true,
      warnings: [expect.stringContaining(`"${name}"`)],
    });
  });

  it.each(['ids=', 'label=', 'label=a&other='])('refuses a write whose path ends in ?%s', async (given) => {
    const reply = await call(`DELETE /issues?${given}`);
    expect([refusal(reply), service.host.requests]).toEqual(['400 invalid_arguments', []]);
  });

  it('is not zero, false, or JSON that is spelt out', async () => {
    const given = { ids: [0], filter: { open: false }, json: '{"owner":null}' };
    expect((await result('DELETE /issues', { query: given })).warnings).toBeUndefined();
    expect(decodeURIComponent(service.host.requests[0].url)).toBe(
      '/issues?ids=0&filter[open]=false&json={"owner":null}',
    );
  });

  it('is sent, with a warning, if it is text where text is taken', async () => {
    expect((await result('POST /issues', { query: { label: '' } })).warnings).toHaveLength(1);
    expect(service.host.requests[0].url).toBe('/issues?label=');
  });

  it.each(['{ ids: [].map((one) => one.id) }', '{ ids: undefined }', '{ filter: { a: 1, ids: undefined } }'])(
    'is noticed in a script: %s',
    async (given) => {
      const write = await script(`await api.call({ operationId: 'DELETE /issues', query: ${given} })`);
      expect([write.state, service.host.requests]).toEqual(['failed', []]);
      const read = await script(`await api.get('/issues', ${given})`);
      expect(read.warnings).toEqual([expect.stringMatching(/no value for "(filter\[)?ids/)]);
      expect(service.host.requests[0].url).not.toContain('ids');
    },
  );
});

describe('a body where none is declared', () => {
  it.each([`{ label: 'old' }`, `{ query: { label: 'old' } }`, `{ params: { label: 'old' } }`])(
    'refuses a DELETE whose filter is in it: %s',
    async (given) => {
      const { state, message } = await script(`await api.delete('/issues', ${given})`);
      expect([state, message, service.host.requests]).toEqual([
        'failed',
        expect.stringContaining('declares no body'),
        [],
      ]);
    },
  );

  it.each([
    ['DELETE /issues', { reason: 'old' }],
    ['POST /issues', { label: 'old' }],
  ])('is sent with a warning: %s %j', async (operationId, body) => {
    const { outcome, warnings } = await result(operationId, { body });
    expect([outcome, warnings]).toEqual(['completed', [expect.stringContaining('declares no body')]]);
  });
});

describe('a string body', () => {
  const TEXT = 'text/plain; charset=utf-8';
  const put = (requestBody?: object) => planner('PUT /kv', { requestBody });
  const swagger = (schema: object, more = {}) =>
    planner(
      'PUT /kv',
      { parameters: [{ name: 'b', in: 'body', schema }], ...more },
      { root: { swagger: '2.0' } },
    );

  it.each([
    ['hello', TEXT],
    ['"hello"', TEXT],
    ['42', TEXT],
    ['[section]\nkey = é\n', TEXT],
    ['{{ template }}', TEXT],
    ['{\n  "a": 1.0\n}\n', 'application/json'],
    ['[1, 2]', 'application/json'],
  ])('%j goes as it is where no media type is declared', async (body, contentType) => {
    const plans = [put(), put({ content: {} }), put({ content: { '*/*': {} } }), swagger({ type: 'string' })];
    for (const plan of await Promise.all(plans))
      expect(plan({ body })).toMatchObject({ text: body, contentType });
  });

  it('has only the value that rules have judged', async () => {
    expect((await put())({ body: '{"a": 1, "a": 2}' }).text).toBe('{"a":2}');
  });

  it('is a JSON string where JSON is declared or asked for', async () => {
    const plans = [
      put({ content: { 'application/json': {} } }),
      swagger({ type: 'string' }, { consumes: ['application/json'] }),
    ];
    for (const plan of await Promise.all(plans)) expect(plan({ body: 'hello' }).text).toBe('"hello"');
    expect((await put())({ body: 'hello', contentType: 'application/json' }).text).toBe('"hello"');
  });
});

describe('a placeholder', () => {
  const ISSUE = { pathParams: { id: '1' } };

  it('that a script has read is not written back', async () => {
    service.host.handler = () => ({ user: 'ada', password: 'hunter22' });
    const ended = await script(`
      const { data } = await api.call({ operationId: 'GET /issues/{id}', pathParams: { id: 1 } });
      await api.call({ operationId: 'PUT /issues/{id}', pathParams: { id: 1 }, body: { ...data, user: 'lin' } });`);
    expect(ended).toMatchObject({
      state: 'failed',
      message: expect.stringContaining('"body.password" holds'),
    });
    expect(service.host.requests.map(({ method }) => method)).toEqual(['GET']);
  });

  it.each<object>([
    { pathParams: { id: '[redacted]' } },
    { query: { a: ['x', '[redacted]'] } },
    { headerParams: { 'X-Note': 'Bearer [redacted]' } },
    { body: '[redacted]' },
    { body: { '[redacted]': 1 } },
    { body: [{ url: 'postgres://ada:[redacted]@db/x' }] },
    { body: { url: 'https://a.test/?key=%5Bredacted%5d' } },
    { body: '{"a": "\\u005bredacted]"}' },
    { body: 'a=%5Bredacted%5D', contentType: 'application/x-www-form-urlencoded' },
    { body: { a: '[redacted]' }, contentType: 'multipart/form-data' },
    ...['', 'a', 'ab'].map((start) => ({ body: { data: base64(`${start}[redacted]`) } })),
    { body: { notes: { $tooLarge: { pointer: '/0/notes' } } } },
    { body: { text: JSON.stringify({ $tooLarge: {} }) } },
  ])('refuses a write: %j', async (args) => {
    const reply = await call('PUT /issues/{id}', { ...ISSUE, ...args });
    expect([refusal(reply), service.host.requests]).toEqual(['400 placeholder_in_request', []]);
  });

  it('refuses items that a script has not looped over', async () => {
    const ended = await script(
      `await api.call({ operationId: 'POST /issues', body: { all: api.items({ operationId: 'GET /issues' }) } })`,
    );
    expect([ended.message, service.host.requests]).toEqual([expect.stringContaining('api.all'), []]);
  });

  it.each([{}, { field: 'content', encoding: 'base64' }])(
    'refuses a saved response as a file: %j',
    async (how) => {
      service.host.handler = () => ({ password: 'hunter22' });
      const { artifact } = await runner.result('save_api_response', {
        operationId: 'GET /issues/{id}',
        ...ISSUE,
      });
      const reply = await call('POST /issues', { files: [{ artifactId: artifact.artifactId, ...how }] });
      expect([refusal(reply), service.host.requests.length]).toEqual(['400 placeholder_in_request', 1]);
    },
  );

  it("is neither another's word nor a read's concern", async () => {
    const body = { text: 'It was redacted, [REDACTED] or $tooLarge.' };
    expect(await result('POST /issues', { body })).toMatchObject({ ok: true });
    expect(await result('GET /issues', { query: { label: '[redacted]' } })).toMatchObject({ ok: true });
  });
});

describe('a redacted value', () => {
  const emails = ['ada@a.test', 'lin@b.test', 'kim@c.test'];
  const CURSORS: Record<string, (email: string) => string> = {
    plain: (email) => email,
    base64: (email) => base64(JSON.stringify({ after: email })),
    prefixed: (email) => `v1_${Buffer.from(email).toString('base64url')}`,
    hex: (email) => Buffer.from(email).toString('hex'),
  };
  const PLACES: Record<string, (cursor: string) => [object, object]> = {
    'a Link header': (cursor) => [{}, { link: `</users?cursor=${encodeURIComponent(cursor)}>; rel="next"` }],
    'a field': (cursor) => [{ meta: { next_cursor: cursor } }, { etag: `"${cursor}"` }],
    'a next address': (cursor) => [{ next: `/users?cursor=${encodeURIComponent(cursor)}` }, {}],
    'a field that is redacted itself': (cursor) => [{ next_token: cursor }, {}],
  };
  const cases = Object.keys(PLACES).flatMap((place) => Object.keys(CURSORS).map((form) => [place, form]));

  it.each(cases)('is not shown in %s (%s), and a walk goes on with it', async (place, form) => {
    const cursors = emails.map(CURSORS[form]);
    service.host.handler = ({ url }, response) => {
      const at = cursors.indexOf(new URL(url, 'http://h').searchParams.get('cursor')!) + 1;
      const [fields, headers] = at < 2 ? PLACES[place](cursors[at]) : [{}, {}];
      const users = [{ id: at, email: emails[at] }];
      return answerJson(response, 200, JSON.stringify({ users, ...fields }), headers);
    };
    for (const args of [{}, { pages: 1 }, { pages: 2 }]) {
      const { text, body } = await call('GET /users', args);
      for (const hidden of [...emails, ...cursors]) expect(decodeURIComponent(text)).not.toContain(hidden);
      expect(body.result).toMatchObject({ pagination: { hasMore: true }, warnings: [expect.any(String)] });
    }
    const whole = await result('GET /users', { pages: 5 });
    expect(whole.data).toEqual([0, 1, 2].map((at) => ({ id: at, email: '[redacted]' })));
    expect([whole.pagination.hasMore, whole.warnings]).toEqual([false, undefined]);
  });

  it('is not shown in the Location of a write', async () => {
    service.host.handler = (_request, response) =>
      answerJson(response, 201, '{"email":"ada@a.test"}', { location: '/jobs/ada%40a.test', etag: '"7"' });
    const { headers, location } = await result('POST /users', { body: {} });
    expect([headers, location]).toEqual([{ location: '[redacted]', etag: '"7"' }, undefined]);
  });

  it('is no id to page by, or to tell items apart', async () => {
    service.host.handler = () => ({ has_more: true, data: [1, 2].map((n) => ({ id: `mem_${n}`, n })) });
    const { data, pagination, warnings } = await result('GET /members', { pages: 3 });
    expect([data.length, service.host.requests.length, warnings.length]).toEqual([2, 1, 1]);
    expect(pagination.hasMore).not.toBe(false);
  });
});

describe('a 202', () => {
  const accepted = (headers: object, status = 202) => {
    service.host.handler = (_request, response) => response.writeHead(status, { ...headers }).end();
    return result('POST /issues');
  };

  it.each([
    ['azure-asyncoperation', 'ORIGIN/jobs/7'],
    ['x-status-url', '/jobs/7'],
    ['x-acme-follow', 'ORIGIN/jobs/7'],
    ['job-uri', 'jobs/7'],
    ['link', '</issues/1>; rel="up", </jobs/7>; rel="monitor"'],
    ['refresh', '5; url=/jobs/7'],
  ])('shows its job in %s', async (name, template) => {
    const value = template.replace('ORIGIN', service.host.url);
    const { headers, location } = await accepted({
      'access-control-allow-origin': 'https://app.test',
      'x-served-by': 'cache-1',
      [name]: value,
    });
    expect(headers).toEqual({ [name]: value });
    expect(location).toMatchObject({ operationId: 'GET /jobs/{id}', pathParams: { id: '7' } });
  });

  it("shows a job's id, and no signature of another origin", async () => {
    const { headers } = await accepted({ 'x-job-id': '7', 'x-poll': 'https://jobs.test/7?sig=abc' });
    expect(headers).toEqual({ 'x-job-id': '7', 'x-poll': 'https://jobs.test/7' });
  });

  it('is the only answer whose other headers are shown', async () => {
    expect((await accepted({ 'x-status-url': '/jobs/7' }, 200)).headers).toBeUndefined();
  });
});
