import { createGzip } from 'node:zlib';
import type { Handler } from '../support/index.js';
import { create, LIST, useService } from '../support/service.js';

const KEY = 'key-Zk81Lq';
const inPath = (name: string, more = {}) => ({ name, in: 'path', required: true, schema: {}, ...more });
const get = (...parameters: object[]) => ({ get: { parameters, responses: {} } });
const declared = { 'X-Request-Id': {}, 'Azure-AsyncOperation': {}, 'Set-Cookie': {} };
const PATHS = {
  '/items': { ...get(), post: { responses: { 202: { description: 'Accepted', headers: declared } } } },
  '/items/{id}': get(inPath('id')),
  '/items/latest': get(),
  '/items/{id}?view=history': get(inPath('id')),
  '/files/{path}': get(inPath('path', { 'x-multi-segment': true })),
  '/reports/{name}.{format}': get(inPath('name'), inPath('format')),
  '/jobs/{id}:status': get(inPath('id')),
  '/keys': get(),
};

const service = useService(
  ({ settings, url }) => ({
    hosts: [
      {
        ...settings,
        baseUrl: `${url}/v1`,
        auth: { type: 'api-key', in: 'query', name: 'key', valueEnv: 'KEY' },
        rules: [{ match: 'GET /keys', deny: true }],
      },
    ],
    env: { KEY },
  }),
  PATHS,
);

async function answer(status: number, headers: object, args: object = create()) {
  service.host.handler = (_request, response) => response.writeHead(status, { ...headers }).end();
  return (await service.hatchway.admit()).result('call_api', args);
}

describe('headers', () => {
  it('shows the standard and the declared ones, masked, and never a cookie', async () => {
    const shown = {
      deprecation: '@1700000000',
      sunset: 'Sat, 01 Jan 2028 00:00:00 GMT',
      'x-request-id': 'r1',
    };
    const { headers } = await answer(202, {
      ...shown,
      warning: ['299 - "unknown field \\"spec.replica\\""', `299 - "${KEY} expires soon"`],
      'set-cookie': 'session=1',
      'x-internal': 'hidden',
    });
    const warning = '299 - "unknown field \\"spec.replica\\"", 299 - "[redacted] expires soon"';
    expect(headers).toEqual({ ...shown, warning });
  });

  it.each([
    ['location', 'https://me:pass@files.example.net/a?sig=SIGNED#SIGNED', 'https://files.example.net/a'],
    ['content-location', '//files.example.net/v1/items/1?sig=SIGNED', 'http://files.example.net/v1/items/1'],
    ['operation-location', 'https://[broken/a?sig=SIGNED', 'https://[broken/a'],
    ['azure-asyncoperation', 'https://files.example.net/a?a=1,2&sig=SIGNED', 'https://files.example.net/a'],
  ])('shows a %s on another origin without its query', async (name, address, shown) => {
    const result = await answer(202, { [name]: address });
    expect([result.headers, result.location]).toEqual([{ [name]: shown }, undefined]);
  });

  it('stays small however much the host sends', async () => {
    const many = Array.from({ length: 50 }, (_, at) => [`x-ratelimit-${at}`, 'x'.repeat(3000)]);
    const { headers } = await answer(201, { ...Object.fromEntries(many), location: '/v1/items/1' });
    expect(headers.location).toBe('/v1/items/1');
    expect(JSON.stringify(headers).length).toBeLessThan(7000);
  });
});

describe('location', () => {
  it.each([
    ['/v1/items/A%2Fb%20c?tag=1&tag=2', 'GET /items/{id}', { id: 'A/b c' }, { tag: ['1', '2'] }],
    ['items/latest', 'GET /items/latest', {}, {}],
    ['/v1/items/7?view=history&at=3', 'GET /items/{id}?view=history', { id: '7' }, { at: '3' }],
    ['/v1/files/a/b.txt', 'GET /files/{path}', { path: 'a/b.txt' }, {}],
    ['/v1/reports/q1.final.csv', 'GET /reports/{name}.{format}', { name: 'q1.final', format: 'csv' }, {}],
    ['/v1/jobs/9:status', 'GET /jobs/{id}:status', { id: '9' }, {}],
  ])(
    'of an empty 201 at %s is a call that reads just that',
    async (address, operationId, pathParams, query) => {
      const { location, headers } = await answer(201, { location: address });
      expect([location, headers]).toEqual([{ operationId, pathParams, query }, { location: address }]);
      await answer(200, {}, location);
      const { pathname, search } = new URL(address, `${service.host.url}/v1/items`);
      expect(service.host.requests[1].url).toBe(`${pathname}${search}${search ? '&' : '?'}key=${KEY}`);
    },
  );

  it('comes from a full Operation-Location too, without the credential', async () => {
    const address = `${service.host.url}/v1/items/7?key=`;
    expect(await answer(202, { 'operation-location': address + KEY })).toMatchObject({
      headers: { 'operation-location': `${address}[redacted]` },
      location: { operationId: 'GET /items/{id}', pathParams: { id: '7' }, query: {} },
    });
  });

  it.each(['/v1/keys', '/v1/unknown', '/v10/items', '/items', `/v1/items/${KEY}`])(
    'is absent for %s',
    async (address) => {
      expect(await answer(201, { location: address })).not.toHaveProperty('location');
    },
  );
});

it.each([
  [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1800000000' }, /Wait as "headers" says/],
  [403, { 'x-ratelimit-remaining': '4999', 'retry-after': '60' }, /Wait as "headers" says/],
  [403, { ratelimit: '"default";r=0;t=30' }, /Wait as "headers" says/],
  [403, { 'x-ratelimit-remaining': '4999' }, /does not allow/],
  [403, {}, /does not allow/],
  [429, {}, /Wait a minute/],
  [304, {}, /has not changed/],
  [412, {}, /Read it again/],
])('the guidance for a %i with %j is true', async (status, headers, guidance) => {
  expect((await answer(status, headers, LIST)).guidance).toMatch(guidance);
});

async function read(handler: Handler, args: object = LIST) {
  service.host.handler = handler;
  const runner = await service.hatchway.admit();
  return { runner, result: await runner.result('call_api', args) };
}

describe('a read that is cut off', () => {
  const cutAfter =
    (text: string, type = 'text/plain'): Handler =>
    (_request, response) =>
      void response.writeHead(200, { 'content-type': type }).write(text, () => response.socket!.end());

  it.each([
    ['line 1\nline 2', 'line 1\nline 2'],
    [`key=${KEY} and again key=${KEY.slice(0, -1)}`, 'key=[redacted] and again key='],
    ['x'.repeat(100_000), 'x'.repeat(24_576)],
  ])('shows the text that had arrived, with no part of the credential (%#)', async (text, data) => {
    const { result } = await read(cutAfter(text));
    expect(result).toMatchObject({
      outcome: 'read_failed',
      error: 'api_transport_failure',
      data,
      truncated: true,
    });
  });

  it('shows it decompressed', async () => {
    const { result } = await read((_request, response) => {
      response.writeHead(200, { 'content-type': 'application/json', 'content-encoding': 'gzip' });
      const gzip = createGzip();
      gzip.write('[1,2,');
      gzip.flush(() => response.write(gzip.read(), () => response.socket!.end()));
    });
    expect(result).toMatchObject({ ok: false, data: '[1,2,', truncated: true });
  });

  it('shows nothing of a binary body', async () => {
    expect((await read(cutAfter('PNG', 'image/png'))).result).toMatchObject({ ok: false, data: null });
  });
});

describe('several JSON values in a row', () => {
  const json =
    (text: string): Handler =>
    (_request, response) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(text);

  it.each(['{"a":1}\r\n{"a":2}\r\n', '{"a":1}{"a":2}', '[1] [2]', '1\n2\n'])(
    '%j is JSON Lines, also for a write',
    async (text) => {
      const { result } = await read(json(text), create());
      expect(result).toMatchObject({ outcome: 'completed', contentType: 'application/x-ndjson', data: text });
    },
  );

  it.each(['{"a":1}\n{"a":', '{"a":1} trailing', '2026-01-01'])('%j is still broken', async (text) => {
    expect((await read(json(text))).result.error).toBe('invalid_json_response');
  });

  it.each([20_000, 100_000])(
    'of %i bytes each are stored as JSON Lines, which a query reads whole',
    async (bytes) => {
      const text = [1, 2, 3].map((id) => JSON.stringify({ id, pad: 'x'.repeat(bytes) })).join('\n');
      const { runner, result } = await read(json(text));
      expect(result).toMatchObject({
        ok: true,
        artifact: { contentType: 'application/x-ndjson', byteSize: text.length },
      });
      const { items } = await runner.result('query_artifact', {
        artifactId: result.artifact.artifactId,
        fields: ['id'],
      });
      expect(items).toEqual([{ id: 1 }, { id: 2 }, { id: 3 }]);
    },
  );
});
