import { DEFAULT_LIMITS } from '../../config/index.js';
import { loadHostCatalog } from '../../src/catalog/index.js';
import { startHost } from '../support/host.js';
import { documentOf, load, save, withBody } from './support.js';

const auth = { type: 'bearer', token: 'right-token' };
const NOTE = { type: 'object', required: ['text'] };
const ids = ({ operations }) => operations.map(({ id }) => id);
const noteOf = ({ operations: [first] }) => first.resolve(first.requestBody.content[0].schema);
const seenBy = ({ requests }) => requests.map(({ url, headers }) => [url, headers.authorization]);

let own, other;
beforeAll(async () => ([own, other] = await Promise.all([startHost([]), startHost([])])));
afterAll(() => Promise.all([own.close(), other.close()]));

/** A number is a status, and a string is a redirect. */
function serve(server, files, { isOpen = false } = {}) {
  server.requests.length = 0;
  server.handler = ({ url, headers: { authorization } }, response) => {
    const isLetIn = authorization === 'Bearer right-token' || (isOpen && authorization === undefined);
    const file = isLetIn ? (files[url] ?? 404) : 401;
    if (typeof file === 'string') return response.writeHead(302, { location: file }).end();
    return typeof file === 'number' ? response.writeHead(file).end() : file;
  };
}

describe('a document at a URL', () => {
  const files = {
    '/spec': '/docs/api.json',
    '/docs/api.json': documentOf({ 'POST /notes': withBody({ $ref: 'types/all.json#/Note' }) }),
    '/docs/types/all.json': { Note: { $ref: '../note.json' } },
    '/docs/note.json': NOTE,
  };

  it("comes with the credential from the host's own origin, and so do its relative references", async () => {
    serve(own, files);
    const catalog = await load(`${own.url}/spec`, { baseUrl: `${own.url}/v1`, auth });
    expect(catalog.warnings).toEqual([]);
    expect(noteOf(catalog)).toEqual(NOTE);
    expect(seenBy(own)).toEqual(Object.keys(files).map((url) => [url, 'Bearer right-token']));
  });

  it('gets no credential on another origin, where no reference is followed', async () => {
    serve(own, { '/spec': `${other.url}/docs/api.json` });
    for (const start of [own, other]) {
      serve(other, files, { isOpen: true });
      const catalog = await load(`${start.url}/spec`, { baseUrl: own.url, auth });
      expect(catalog.warnings).toEqual([expect.stringContaining('is a URL, which is never fetched')]);
      expect(seenBy(other).at(-1)).toEqual(['/docs/api.json', undefined]);
    }
  });

  it('never has a reference to a full URL fetched', async () => {
    const references = [
      `${own.url}/docs/note.json`,
      `${other.url}/a`,
      `${other.url.slice(5)}/a`,
      `\\\\${other.url.slice(7)}/a`,
    ];
    const operations = references.map(($ref, at) => [`PUT /${at}`, withBody({ $ref })]);
    serve(own, { ...files, '/api': documentOf(Object.fromEntries(operations)) });
    serve(other, {});
    const catalog = await load(`${own.url}/api`, { baseUrl: own.url, auth });
    expect(catalog.warnings).toEqual(
      Array(4).fill(expect.stringContaining('is a URL, which is never fetched')),
    );
    expect([own.requests.length, other.requests.length]).toEqual([1, 0]);
  });

  it('is on its own origin without a baseUrl if its server is, but is then sent no credential', async () => {
    serve(own, files, { isOpen: true });
    const catalog = await load(`${own.url}/docs/api.json`, { auth });
    expect([catalog.operations[0].baseUrl, noteOf(catalog)]).toEqual([own.url, NOTE]);
    serve(own, files);
    await expect(load(`${own.url}/spec`, { auth })).rejects.toThrow(/answered 401.*Set baseUrl/);
  });

  it('loads in spite of a wrong credential if it is public, and else names the setting', async () => {
    const settings = { baseUrl: own.url, auth: { ...auth, token: 'expired' } };
    serve(own, files, { isOpen: true });
    expect(noteOf(await load(`${own.url}/spec`, settings))).toEqual(NOTE);
    serve(own, files);
    await expect(load(`${own.url}/spec?key=k3y`, settings)).rejects.toThrow(
      `${own.url}/spec: answered 401. Check the host's auth`,
    );
  });

  it('is stripped of the credential, if the host writes that into it', async () => {
    const token = 'a-key-of-the-usual-length';
    own.handler = () => documentOf({ 'GET /notes': `Try it with ${token}` });
    const { operations } = await load(`${own.url}/spec`, { baseUrl: own.url, auth: { ...auth, token } });
    expect(operations[0].summary).toBe('Try it with redacted');
  });

  it('loses only the operations that need a file which is missing', async () => {
    serve(own, { ...files, '/docs/note.json': 404 });
    const { warnings } = await load(`${own.url}/spec`, { baseUrl: own.url, auth });
    expect(warnings).toEqual([expect.stringMatching(/^POST \/notes is incomplete.*note.json: answered 404/)]);
  });

  it('can be had from another source than the network, with all its files', async () => {
    const host = {
      ...(await load(documentOf({}))).host,
      baseUrl: own.url,
      openapi: `${own.url}/docs/api.json`,
    };
    serve(own, {});
    const kept = async (url) => ({ url, text: JSON.stringify(files[new URL(url).pathname]) });
    expect(noteOf(await loadHostCatalog(host, DEFAULT_LIMITS, undefined, kept))).toEqual(NOTE);
    expect(own.requests).toEqual([]);
  });
});

describe('a list of documents', () => {
  const documentWith = (operations, server, Thing) =>
    save({
      'api.json': documentOf(operations, { servers: [{ url: server }], components: { schemas: { Thing } } }),
    });
  const thing = withBody({ $ref: '#/components/schemas/Thing' });
  const list = () => [
    documentWith({ 'POST /notes': thing, 'GET /health': 'first' }, 'https://a.test/notes/v1', NOTE),
    documentWith({ 'POST /bills': thing, 'GET /health': 'second' }, 'https://a.test/bills/v2', {
      type: 'array',
    }),
  ];

  it('makes one host, in which each document keeps its own schemas and server', async () => {
    const openapi = list();
    const catalog = await load('', { openapi, rules: [{ match: 'POST /**', deny: true }] });
    expect(ids(catalog)).toEqual(['POST /notes', 'GET /health', 'POST /bills']);
    const bills = catalog.byId.get('POST /bills');
    expect([noteOf(catalog), noteOf({ operations: [bills] })]).toEqual([NOTE, { type: 'array' }]);
    expect([bills.baseUrl, bills.rules.deny]).toEqual(['https://a.test/bills/v2', true]);
    expect(catalog.byId.get('GET /health').summary).toBe('first');
    expect(catalog.warnings).toEqual([
      `${openapi[1]}: GET /health is in an earlier document too, which is the one used.`,
    ]);
  });

  it('warns when one baseUrl would stand for two base paths', async () => {
    const { warnings } = await load('', { openapi: list(), baseUrl: 'http://inside.test/notes/v1' });
    expect(warnings[0]).toContain(
      'rules: [{ match: "POST /bills", baseUrl: "http://inside.test/bills/v2" }]',
    );
  });
});

describe('a Kubernetes index', () => {
  const groups = ['apis/apps/v1', 'api/v1', 'apis/metrics.k8s.io/v1'];
  const entryOf = (group) => `/openapi/v3/${group}?hash=A1`;
  const index = {
    paths: Object.fromEntries(groups.map((group) => [group, { serverRelativeURL: entryOf(group) }])),
  };
  const cluster = (prefix) => ({
    [`${prefix}/openapi/v3`]: index,
    [prefix + entryOf(groups[0])]: documentOf({ 'GET /apis/apps/v1/deployments': {} }),
    [prefix + entryOf(groups[1])]: documentOf({ 'GET /api/v1/pods': {} }),
    [prefix + entryOf(groups[2])]: 503,
  });

  it.each([
    ['at its URL', '', () => `${own.url}/openapi/v3`],
    ['behind a gateway', '/k8s/clusters/c1', () => `${own.url}/k8s/clusters/c1/openapi/v3`],
    ['saved as a file', '', () => save({ 'index.json': index })],
  ])('%s loads every group that answers', async (_where, prefix, source) => {
    serve(own, cluster(prefix));
    const catalog = await load(source(), { baseUrl: own.url + prefix, auth });
    expect(ids(catalog)).toEqual(['GET /api/v1/pods', 'GET /apis/apps/v1/deployments']);
    expect(catalog.warnings).toEqual([expect.stringMatching(/left out.*metrics.k8s.io\/v1: answered 503/)]);
  });

  it('stays on its own origin, and stops the start if no group answers', async () => {
    serve(other, {});
    serve(own, { '/openapi/v3': { paths: { a: { serverRelativeURL: `${other.url.slice(5)}/a` } } } });
    await expect(load(`${own.url}/openapi/v3`, { baseUrl: own.url, auth })).rejects.toThrow('answered 404');
    expect(other.requests).toEqual([]);
  });
});
