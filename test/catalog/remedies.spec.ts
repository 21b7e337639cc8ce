import { load as parse } from 'js-yaml';
import { DEFAULT_LIMITS } from '../../config/index.js';
import { refusal, requestFor } from '../dispatch/planning.js';
import { documentOf, load } from './support.js';

const baseUrl = 'http://inside.test/v1';
const needing = (place, ...names) => ({
  parameters: names.map((name) => ({ name, in: place, required: true })),
});
const lineOf = (warning, key) => parse(new RegExp(`${key}: (\\{.*?" \\}|\\[.*\\])`).exec(warning)![0]);
const requestOf = ({ host, byId }, id, args = {}) =>
  requestFor(byId.get(id), args, { host, limits: DEFAULT_LIMITS });

describe('a required header that a call cannot set', () => {
  const document = documentOf({
    'GET /bills': needing('header', 'X-Tenant'),
    'POST /bills/new': needing('header', 'x-tenant', 'Digest'),
    'GET /closed': needing('header', 'X-Tenant'),
    'PUT /open': needing('header', 'If-Match', 'token', 'Content-Length'),
  });
  const settings = { baseUrl, auth: { type: 'bearer', token: 't' } };
  const closed = { match: 'GET /closed', deny: true };

  it('is a warning with a count, and either of its settings lines mends it', async () => {
    const catalog = await load(document, { ...settings, rules: [closed] });
    expect(catalog.warnings).toEqual([
      expect.stringMatching(/^2 operations \(such as GET \/bills\) need the header "X-Tenant"/),
      expect.stringMatching(/^1 operation \(POST \/bills\/new\) needs the header "Digest"/),
    ]);
    expect(refusal(() => requestOf(catalog, 'POST /bills/new')).detail).toContain('x-tenant');

    const headers = Object.assign(
      {},
      ...catalog.warnings.map((warning) => lineOf(warning, 'headers').headers),
    );
    const fixed = await load(document, { ...settings, headers, rules: [closed] });
    expect(requestOf(fixed, 'POST /bills/new').headers).toMatchObject({
      'x-tenant': 'VALUE',
      digest: 'VALUE',
    });

    const rules = catalog.warnings.flatMap((warning) => lineOf(warning, 'rules').rules);
    const opened = await load(document, { ...settings, rules: [closed, ...rules] });
    const headerParams = { 'x-tenant': 'a', digest: 'b' };
    expect(requestOf(opened, 'POST /bills/new', { headerParams }).headers).toMatchObject(headerParams);
    expect(opened.byId.get('PUT /open').rules.headerParams).toEqual(['If-Match']);
    expect([...fixed.warnings, ...opened.warnings]).toEqual([]);
  });

  it('is left to Hatchway if it is an idempotency key, which must never be fixed', async () => {
    const once = documentOf({ 'POST /a': needing('header', 'Idempotency-Key') });
    expect((await load(once)).warnings).toEqual([
      expect.stringMatching(/: idempotencyHeader: Idempotency-Key$/),
    ]);
    expect((await load(once, { idempotencyHeader: 'Idempotency-Key' })).warnings).toEqual([]);
  });

  it('is taken from the environment if it is a secret or a cookie, and never opened to the agent', async () => {
    const { warnings } = await load(
      documentOf({ 'GET /a': needing('header', 'token'), 'GET /b': needing('cookie', 'sid') }),
    );
    expect(warnings.map((warning) => warning.split('Give it a value: ')[1])).toEqual([
      'headers: { token: "${TOKEN}" }',
      'headers: { Cookie: "sid=${SID}" }',
    ]);
  });
});

describe("an operation's own server", () => {
  const on = (...urls) => ({ servers: urls.map((url) => ({ url })) });
  const document = documentOf(
    {
      'GET /repos/{id}/assets': {},
      'POST /repos/{id}/assets': on('https://uploads.test'),
      'GET /files/a': on('https://uploads.test/'),
      'PUT /files/b': on('https://uploads.test'),
      'GET /legacy': on('/v0'),
      'GET /same': on('https://api.test/v1/'),
      'GET /either': on('https://eu.test', 'https://api.test/v1'),
    },
    on('https://api.test/v1'),
  );

  it('is a warning when baseUrl replaces it, with rules that move those operations alone', async () => {
    const { warnings } = await load(document, { baseUrl });
    expect(warnings).toEqual([
      expect.stringMatching(/^3 operations .* https:\/\/uploads.test,/),
      expect.stringMatching(/^1 operation/),
    ]);
    const mended = await load(document, {
      baseUrl,
      rules: warnings.flatMap((warning) => lineOf(warning, 'rules').rules),
    });
    expect([...mended.warnings, ...mended.errors]).toEqual([]);
    expect(mended.operations.map((operation) => operation.baseUrl)).toEqual([
      baseUrl,
      ...Array(3).fill('https://uploads.test'),
      'http://inside.test/v0',
      baseUrl,
      baseUrl,
    ]);
  });

  it('is simply used when there is no baseUrl', async () => {
    const catalog = await load(document);
    expect([requestOf(catalog, 'GET /files/a').url, catalog.warnings]).toEqual([
      'https://uploads.test/files/a',
      [],
    ]);
  });
});

it("reads x-ms-paths, and sends a key's query unless it only makes the key unique", async () => {
  const comp = { name: 'comp', in: 'query', required: true, type: 'string', enum: ['list'] };
  const scope = { name: 'scope', in: 'path', type: 'string', 'x-ms-skip-url-encoding': true };
  const catalog = await load(
    {
      swagger: '2.0',
      paths: { '/{scope}': { get: {} } },
      'x-ms-paths': {
        '/{scope}?comp=list': { get: { parameters: [comp, scope] } },
        '/blobs?_overload=all': { get: {} },
      },
    },
    { baseUrl },
  );
  expect(requestOf(catalog, 'GET /{scope}?comp=list', { pathParams: { scope: 'a/b' } })).toMatchObject({
    target: '/a/b?comp=list',
    warnings: [],
  });
  expect(requestOf(catalog, 'GET /blobs?_overload=all').target).toBe('/blobs');
});

it('matches a rule against the segments that a placeholder spells out', async () => {
  const document = documentOf({ 'DELETE /v1/{name=shelves/*}': {}, 'DELETE /v1/{name=books/*}': {} });
  const { operations } = await load(document, { rules: [{ match: 'DELETE /v1/shelves/**', deny: true }] });
  expect(operations.map(({ rules }) => rules.deny)).toEqual([true, false]);
});

it('fails the check for "read: true" on what is not a POST', async () => {
  const catalog = await load(documentOf({ 'DELETE /a': {} }), {
    rules: [{ match: 'DELETE /a', read: true }],
  });
  expect([catalog.operations[0].isWrite, catalog.errors]).toEqual([
    true,
    [expect.stringContaining('only a POST')],
  ]);
});
