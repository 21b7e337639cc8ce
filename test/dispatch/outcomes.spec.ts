import type { ServerResponse } from 'node:http';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { startHost } from '../support/index.js';
import { create, LIST, useService } from '../support/service.js';

const service = useService();
const JSON_TYPE = { 'content-type': 'application/json' };
const GZIP = { ...JSON_TYPE, 'content-encoding': 'gzip' };

async function resultFor(answer: (response: ServerResponse) => unknown, args: object = LIST) {
  service.host.handler = (_request, response) => void answer(response);
  return (await service.hatchway.admit()).result('call_api', args);
}

const status = (code: number) => (response: ServerResponse) =>
  response.writeHead(code, JSON_TYPE).end('{"why":1}');
const ANSWERS: [string, (response: ServerResponse) => unknown, string | undefined, string, string][] = [
  ['200', status(200), undefined, 'completed', 'completed'],
  ['202', status(202), undefined, 'completed', 'completed'],
  ['400', status(400), 'api_error', 'rejected', 'rejected'],
  ['429', status(429), 'api_error', 'rejected', 'rejected'],
  ['408', status(408), 'api_error', 'read_failed', 'unknown'],
  ['500', status(500), 'api_error', 'read_failed', 'unknown'],
  ['503', status(503), 'api_error', 'read_failed', 'unknown'],
  ['302', status(302), 'api_redirect_not_followed', 'read_failed', 'unknown'],
  ['304', status(304), 'api_redirect_not_followed', 'read_failed', 'unknown'],
  [
    'broken JSON',
    (r) => r.writeHead(200, JSON_TYPE).end('{"a":'),
    'invalid_json_response',
    'read_failed',
    'unknown',
  ],
  ...Object.entries<(response: ServerResponse) => unknown>({
    'a reset': (r) => r.socket!.resetAndDestroy(),
    'no HTTP': (r) => r.socket!.end('hello\r\n\r\n'),
    'a protocol switch': (r) =>
      r.socket!.write('HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n'),
    'a cut-off body': (r) => r.writeHead(200, { 'content-length': 99 }).write('text', () => r.destroy()),
    'a cut-off chunked body': (r) => r.writeHead(200, JSON_TYPE).write('[1]', () => r.destroy()),
    'a cut-off gzip stream': (r) => r.writeHead(200, GZIP).end(gzipSync('[1,2,3]').subarray(0, -4)),
  }).map(([name, answer]) => [name, answer, 'api_transport_failure', 'read_failed', 'unknown'] as never),
];

test.each(ANSWERS)('%s', async (_name, answer, error, readOutcome, writeOutcome) => {
  const [read, write] = [await resultFor(answer), await resultFor(answer, create())];
  expect([read.ok, read.error, read.outcome]).toEqual([!error, error, readOutcome]);
  expect([write.ok, write.error, write.outcome]).toEqual([!error, error, writeOutcome]);
  expect(/inspect/i.test(write.guidance)).toBe(writeOutcome === 'unknown');
  expect(service.host.requests).toHaveLength(2);
});

test.each([
  ['before the headers', () => undefined],
  ['inside the body', (response: ServerResponse) => response.writeHead(200, JSON_TYPE).write('[')],
])('a stall %s ends a read as failed and a write as unknown', async (_name, answer) => {
  const { limits } = service.hatchway.settings;
  const { stallMs } = limits;
  limits.stallMs = 400;
  try {
    expect(await resultFor(answer)).toMatchObject({ error: 'api_transport_failure', outcome: 'read_failed' });
    expect(await resultFor(answer, create())).toMatchObject({
      error: 'api_transport_failure',
      outcome: 'unknown',
    });
  } finally {
    limits.stallMs = stallMs;
  }
});

test.each([301, 302, 303, 307, 308])('a %i reaches no second server', async (code) => {
  const second = await startHost([]);
  for (const args of [LIST, create()]) {
    const result = await resultFor(
      (response) => response.writeHead(code, { location: second.url }).end(),
      args,
    );
    expect(result).toMatchObject({ status: code, error: 'api_redirect_not_followed' });
  }
  await second.close();
  expect(second.requests).toEqual([]);
});

test.each([
  ['gzip', GZIP, gzipSync('{"a":"é"}'), { a: 'é' }],
  ['brotli', { ...JSON_TYPE, 'content-encoding': 'br' }, brotliCompressSync('[1]'), [1]],
  ['a +json type', { 'content-type': 'application/vnd.api+json' }, '[1]', [1]],
  ['JSON with a byte order mark', JSON_TYPE, '\ufeff[1]', [1]],
  ['text', { 'content-type': 'text/plain' }, '[1]', '[1]'],
  ['an empty body', JSON_TYPE, '', null],
])('data for %s', async (_name, headers, body, data) => {
  expect(await resultFor((response) => response.writeHead(200, headers).end(body))).toMatchObject({
    ok: true,
    data,
  });
});

test('a result shows a few headers, and the next page as query values', async () => {
  const result = await resultFor((response) =>
    response
      .writeHead(200, {
        etag: '"v1"',
        'x-ratelimit-remaining': '9',
        'set-cookie': 'session=1',
        'x-internal': 'no',
        'x-total-count': '57',
        link: `<${service.host.url}/items?page=2&tag=a&tag=b%20c>; rel="next", </items?page=9>; rel="last"`,
      })
      .end(),
  );
  expect(result.headers).toEqual({ etag: '"v1"', 'x-ratelimit-remaining': '9' });
  expect(result.pagination).toEqual({ next: { page: '2', tag: ['a', 'b c'] }, hasMore: true, total: 57 });
});

test('numbers keep their digits both ways, also in a replay', async () => {
  const numbers = '{"id":9007199254740993,"price":1.10,"tiny":1e-400,"list":[-9007199254740993]}';
  service.host.handler = ({ body }, response) => response.writeHead(200, JSON_TYPE).end(body);
  const runner = await service.hatchway.admit();
  const call = (digits: string) =>
    runner.request(
      'POST',
      '/runner/v1/tools/call_api',
      `{"callId":"id","arguments":{"operationId":"PUT /items/{id}","pathParams":{"id":${digits}},"query":{"after":${digits}},"body":${numbers}}}`,
    );

  for (const reply of [await call('9007199254740993'), await call('9007199254740993')]) {
    expect(reply.text).toContain(`"data":${numbers}`);
  }
  expect(service.host.requests.map(({ url, body }) => `${url} ${body}`)).toEqual([
    `/items/9007199254740993?after=9007199254740993 ${numbers}`,
  ]);
  expect((await call('9007199254740992')).body.code).toBe('call_id_conflict');
});
