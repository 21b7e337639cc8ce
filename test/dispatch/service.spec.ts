import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startHatchway, startHost, temporaryFolder } from '../support/index.js';
import { partsOf } from './planning.js';

const MIB = 1024 * 1024;
const text = { type: 'string' };
const named = { type: 'object', required: ['name'], properties: { name: text, size: { type: 'integer' } } };
const taking = (type, schema = {}, required = false) => ({
  requestBody: { required, content: { [type]: { schema } } },
});
const withParameter = (place, name, more) => ({ parameters: [{ in: place, name, schema: text, ...more }] });
const PATHS = {
  '/items': {
    get: withParameter('query', 'filter', { style: 'deepObject', schema: { type: 'object' } }),
    post: taking('application/json', named),
    put: taking('application/json', named),
    patch: taking('application/merge-patch+json', { type: 'object' }, true),
    head: {},
    delete: {},
  },
  '/any': { post: {}, patch: taking('application/json', named) },
  '/form': { post: taking('application/x-www-form-urlencoded') },
  '/text': { put: taking('text/plain') },
  '/raw': { put: taking('application/octet-stream') },
  '/versioned': { get: withParameter('header', 'X-Version', { required: true, schema: { default: 3 } }) },
  '/companies/{companyId}': { get: {} },
  '/files/{path}': { get: withParameter('path', 'path', { 'x-multi-segment': true }) },
  '/files/private/keys': { get: {} },
  '/users/{id}': { get: {} },
  '/users/export': { get: {} },
};
let host, hatchway, runner, root;

beforeAll(async () => {
  root = temporaryFolder();
  writeFileSync(join(root, 'a.txt'), 'alpha');
  writeFileSync(join(root, 'big.bin'), Buffer.alloc(10 * MIB, 7));
  host = await startHost(PATHS);
  const rules = [
    { match: 'GET /users/export', deny: true },
    { match: 'GET /files/private/keys', deny: true },
    { match: 'PUT /text', headerParams: ['If-Match', 'Link', 'Authorization'] },
  ];
  const auth = { type: 'api-key', in: 'query', name: 'key', valueEnv: 'KEY' };
  hatchway = await startHatchway({
    env: { KEY: 'key-70c3e1' },
    hosts: [{ ...host.settings, auth, rules, headers: { 'X-Fixed': 'yes' } }],
    workspaces: { localRoots: [root] },
  });
  runner = await hatchway.admit({ workspace: { type: 'local', root } });
});
beforeEach(() => host.requests.splice(0));
afterAll(() => Promise.all([hatchway.close(), host.close()]));

/** The one request that the host got for a call. */
async function arrived(operationId, args = {}) {
  expect(await runner.result('call_api', { operationId, ...args })).toMatchObject({ ok: true });
  const [{ url, headers, body }, ...others] = host.requests.splice(0);
  expect(others).toEqual([]);
  const target = url.replace(/[?&]key=key-70c3e1$/, '');
  return { target, headers, contentType: headers['content-type'], bytes: body, text: body.toString() };
}

async function refused(operationId, args) {
  const { body } = await runner.call('call_api', { operationId, ...args });
  expect(host.requests).toEqual([]);
  expect(body.outcome).toBe('not_sent');
  return `${body.status} ${body.code}: ${body.detail}`;
}

const nested = (levels) => JSON.parse('['.repeat(levels) + ']'.repeat(levels));

it.each([
  ['GET /versioned', {}, { headers: { 'x-version': '3', 'x-fixed': 'yes' } }],
  [
    'PUT /text',
    { body: 'é', headerParams: { 'if-match': '"1"', Link: '</a>' } },
    { headers: { 'if-match': '"1"', link: '</a>' } },
  ],
  ['GET /companies/{companyId}', {}, { target: '/companies/acme' }],
  ['GET /companies/{companyId}', { pathParams: { companyId: 'acme' } }, { target: '/companies/acme' }],
  ['GET /users/{id}', { pathParams: { id: 'a/b?c#d é' } }, { target: '/users/a%2Fb%3Fc%23d%20%C3%A9' }],
  ['GET /users/{id}', { pathParams: '{"id": 9007199254740993}' }, { target: '/users/9007199254740993' }],
  ['GET /files/{path}', { pathParams: { path: 'a b/c' } }, { target: '/files/a%20b/c' }],
  [
    'GET /items',
    { query: { a: [1, false], b: null, filter: { x: '&' } } },
    { target: '/items?a=1&a=false&filter%5Bx%5D=%26' },
  ],
  [
    'GET /items',
    { body: '', files: [], contentType: null, query: '' },
    { target: '/items', contentType: undefined },
  ],
  [
    'POST /items',
    { body: '{"n": 1.10, "a": ""}' },
    { contentType: 'application/json', text: '{"n":1.10,"a":""}' },
  ],
  [
    'POST /items',
    { body: '{"a": 1}', contentType: 'text/plain' },
    { contentType: 'text/plain', text: '{"a": 1}' },
  ],
  ['POST /any', { body: false }, { text: 'false' }],
  ['PATCH /any', {}, { text: '', contentType: undefined }],
  [
    'PATCH /items',
    { body: { a: null } },
    { contentType: 'application/merge-patch+json', text: '{"a":null}' },
  ],
  ['DELETE /items', { body: [1] }, { text: '[1]' }],
  ['POST /form', { body: { a: { b: [{ c: 1 }] } } }, { text: 'a%5Bb%5D%5B0%5D%5Bc%5D=1' }],
  ['PUT /text', { body: '{"a": 1}' }, { contentType: 'text/plain', text: '{"a": 1}' }],
  [
    'PUT /raw',
    { files: [{ path: 'a.txt', artifactId: null }] },
    { contentType: 'application/octet-stream', text: 'alpha' },
  ],
])('sends %s with %j', async (operationId, args, expected) => {
  expect(await arrived(operationId, args)).toMatchObject(expected);
});

it.each([
  ['GET /item', {}, /^404 unknown_operation.*GET \/items/],
  ['GET /items', { url: '/users' }, /^400 invalid_arguments.*"url"/],
  ['GET /items', { headers: { a: '1' } }, /^400 invalid_arguments.*"headers"/],
  ['GET /items', { headerParams: { 'If-Match': '1' } }, /^400 invalid_arguments.*If-Match/],
  [
    'PUT /text',
    { body: 'a', headerParams: { Authorization: 'mine' } },
    /^400 invalid_arguments.*Authorization/,
  ],
  ['GET /companies/{companyId}', { pathParams: { companyId: 'other' } }, /^403 company_mismatch/],
  ...['', '..', '%2e%2E', 'a/./b', 'a\n', 'a%0A'].map((id) => [
    'GET /users/{id}',
    { pathParams: { id } },
    /^400 invalid_arguments/,
  ]),
  ...['export', 'EXPORT', '%65xport', 'export/'].map((id) => [
    'GET /users/{id}',
    { pathParams: { id } },
    /^403 operation_denied/,
  ]),
  ['GET /files/{path}', { pathParams: { path: 'private/keys' } }, /^403 operation_denied/],
  ['GET /items', { query: { other: { x: 1 } } }, /^400 invalid_arguments.*not declared as an object/],
  ['GET /items', { query: { key: 'mine' } }, /^400 invalid_arguments.*credential/],
  ['GET /items', { query: { _method: 'DELETE' } }, /^400 invalid_arguments.*_method/],
  ['GET /items', { body: { a: 1 } }, /^400 invalid_arguments.*takes no "body"/],
  ['HEAD /items', { files: [{ path: 'a.txt' }] }, /^400 invalid_arguments.*takes no "body"/],
  [
    'POST /items',
    { query: { name: 'a' } },
    /^400 body_required.*query \{"name"\}.*"name": <string>.*carries no body fields/,
  ],
  ['PUT /items', { body: null, files: [] }, /^400 body_required/],
  ['PATCH /items', {}, /^400 body_required/],
  ['POST /any', { files: [{}] }, /^400 invalid_arguments.*exactly one/],
  ['POST /any', { files: [{ path: 'a.txt', artifactId: 'a' }] }, /^400 invalid_arguments.*exactly one/],
  ['POST /any', { files: [{ url: '/a.txt' }] }, /^400 invalid_arguments.*url/],
  ['POST /any', { files: [{ path: '../a.txt' }] }, /^400 path_denied/],
  ['POST /any', { files: [{ artifactId: 'none' }] }, /^404 asset_not_found/],
])('refuses %s with %j', async (operationId, args, expected) => {
  expect(await refused(operationId, args)).toMatch(expected);
});

it.each([
  { responseText: {} },
  { responseText: { limitBytes: 100 }, body: { name: 'a' } },
  { responseText: { name: 'Apollo' } },
  { responseText: 'Apollo' },
  { responseText: { limitBytes: 0 } },
  { saveResponse: true },
  { saveResponse: { name: 'Apollo' } },
])('says that %j on a write carries no request fields, and names them', async (args) => {
  expect(await refused('POST /items', args)).toMatch(
    /^400 read_option_on_write.*never carry request fields.*name, size.*once more/,
  );
});

it('sends up to ten files, from paths and artifacts, after the fields', async () => {
  const { artifact } = await runner.result('save_api_response', { operationId: 'GET /items' });
  host.requests.length = 0;
  const files = [...Array(9).fill({ path: 'a.txt' }), { artifactId: artifact.artifactId, field: 'saved' }];
  expect(await partsOf(await arrived('POST /any', { body: { note: 'é' }, files }))).toEqual([
    ['note', 'é'],
    ...Array(9).fill(['file', { name: 'a.txt', type: 'text/plain', text: 'alpha' }]),
    ['saved', { name: expect.stringMatching(/\.json$/), type: 'application/json', text: '{"done":true}' }],
  ]);
  expect(await refused('POST /any', { files: [...files, files[0]] })).toMatch(/^400 invalid_arguments.*10/);
});

describe('limits', () => {
  it('refuses a URL past 16 KiB', async () => {
    expect(await refused('GET /items', { query: { q: 'é'.repeat(3000) } })).toMatch(
      /^413 request_too_large.*URL/,
    );
  });

  it.each(['a', '"', '\n'])(
    'sends 10 MiB of %j, however the call had to escape it, and not a byte more',
    async (char) => {
      const body = char.repeat(10 * MIB);
      expect((await arrived('PUT /text', { body })).bytes.length).toBe(10 * MIB);
      expect(await refused('PUT /text', { body: `${body}a` })).toMatch(/^413 request_too_large/);
    },
  );

  it('counts body and files together', async () => {
    const files = [{ path: 'big.bin' }];
    expect((await arrived('POST /any', { files })).bytes.length).toBeGreaterThan(10 * MIB);
    expect(await refused('POST /any', { files, body: { a: 1 } })).toMatch(/^413 request_too_large/);
    expect(await refused('POST /any', { files: [...files, { path: 'a.txt' }] })).toMatch(
      /^413 request_too_large/,
    );
  });

  it.each([
    ['a value', nested],
    ['a string', (levels) => JSON.stringify(nested(levels))],
  ])('sends 128 levels given as %s, and refuses 129', async (_name, make) => {
    expect((await arrived('POST /any', { body: make(128) })).text).toHaveLength(256);
    const { status, body } = await runner.call('call_api', { operationId: 'POST /any', body: make(129) });
    expect([status, body.detail, host.requests]).toEqual([400, expect.stringContaining('128'), []]);
  });
});
