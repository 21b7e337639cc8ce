import { join } from 'node:path';
import { DEFAULT_LIMITS } from '../../config/index.js';
import { loadHostCatalog } from '../../src/catalog/index.js';
import { DATA, file, hostWith, partsOf, requestFor } from './planning.js';

/** Loads a vendor's own document, and gives a function from a call to its request. */
async function vendor(name, settings = {}) {
  const host = hostWith({ openapi: join(DATA, 'openapi', name), ...settings });
  const { byId } = await loadHostCatalog(host, DEFAULT_LIMITS);
  return (id, args) => requestFor(byId.get(id), args, { host, companyId: 'acme', limits: DEFAULT_LIMITS });
}

const pairs = (text) => text.split('&').map(decodeURIComponent);

it('Stripe nests forms and queries in brackets', async () => {
  const stripe = await vendor('stripe.yaml');
  const body = {
    customer: 'cus_1',
    items: [{ price: 'price_1', quantity: 2 }, { price: 'price_2' }],
    metadata: { order: '6735' },
    expand: ['latest_invoice'],
    default_tax_rates: [],
  };
  const { url, contentType, text } = stripe('POST /v1/subscriptions', { body });
  expect([url, contentType]).toEqual([
    'https://api.stripe.com/v1/subscriptions',
    'application/x-www-form-urlencoded',
  ]);
  expect(pairs(text)).toEqual([
    'customer=cus_1',
    'items[0][price]=price_1',
    'items[0][quantity]=2',
    'items[1][price]=price_2',
    'metadata[order]=6735',
    'expand[]=latest_invoice',
    'default_tax_rates=',
  ]);

  const list = (query) => pairs(stripe('GET /v1/charges', { query }).url.split('?')[1]);
  expect(list({ created: { gte: 1 }, expand: ['data.customer'] })).toEqual([
    'created[gte]=1',
    'expand[]=data.customer',
  ]);
  expect(list({ created: 1 })).toEqual(['created=1']);
});

it('Twilio repeats a key for a list, and takes an object as JSON', async () => {
  const twilio = await vendor('twilio.yaml');
  const account = '/2010-04-01/Accounts/{AccountSid}';
  const pathParams = { AccountSid: 'AC1' };
  const body = { To: '+15558675310', Body: 'Hi & bye', MediaUrl: ['a', 'b'] };
  expect(twilio(`POST ${account}/Messages.json`, { pathParams, body })).toMatchObject({
    url: 'https://api.twilio.com/2010-04-01/Accounts/AC1/Messages.json',
    contentType: 'application/x-www-form-urlencoded',
    text: 'To=%2B15558675310&Body=Hi%20%26%20bye&MediaUrl=a&MediaUrl=b',
  });
  expect(
    twilio(`GET ${account}/Messages.json`, { pathParams, query: { 'DateSent>': '2026-01-01' } }).url,
  ).toMatch(/\?DateSent%3E=2026-01-01$/);
  const payment = { pathParams: { ...pathParams, CallSid: 'CA1' }, body: { Parameter: { a: 1 } } };
  expect(pairs(twilio(`POST ${account}/Calls/{CallSid}/Payments.json`, payment).text)).toEqual([
    'Parameter={"a":1}',
  ]);
});

it.each(['kubernetes.json', 'kubernetes-core-v1.json'])(
  '%s gets the kind of patch that the body is',
  async (name) => {
    const kubernetes = await vendor(name);
    const patch = (args) =>
      kubernetes('PATCH /api/v1/namespaces/{name}', { pathParams: { name: 'n' }, ...args });
    const [labels, steps] = [
      { metadata: { labels: { a: 'b' } } },
      [{ op: 'remove', path: '/metadata/labels/a' }],
    ];
    expect(patch({ body: labels }).contentType).toBe('application/merge-patch+json');
    for (const body of [steps, JSON.stringify(steps)]) {
      expect(patch({ body })).toMatchObject({
        contentType: 'application/json-patch+json',
        text: JSON.stringify(steps),
      });
    }
    for (const contentType of ['application/strategic-merge-patch+json', 'application/apply-patch+yaml']) {
      expect(patch({ body: labels, contentType })).toMatchObject({
        contentType,
        text: JSON.stringify(labels),
      });
    }
    expect(patch({ body: 'kind: Namespace\n', contentType: 'application/apply-patch+yaml' }).text).toBe(
      'kind: Namespace\n',
    );
    expect(kubernetes('POST /api/v1/namespaces', { body: labels }).contentType).toBe('application/json');
  },
);

it('Box gets its upload headers, its attributes before the file, and its filters as JSON', async () => {
  const box = await vendor('box.json', {
    rules: [{ match: 'PUT /files/upload_sessions/*', headerParams: ['Digest', 'Content-Range'] }],
  });
  const headerParams = { digest: 'sha=fpRyg5eVQletdZqEKaFlqwBXJzM=', 'content-range': 'bytes 0-3/4' };
  const part = { pathParams: { upload_session_id: 'S1' }, headerParams, files: [file('part')] };
  expect(box('PUT /files/upload_sessions/{upload_session_id}', part)).toMatchObject({
    url: 'https://upload.box.com/api/2.0/files/upload_sessions/S1',
    headers: headerParams,
    contentType: 'application/octet-stream',
    text: 'part',
  });

  const attributes = { name: 'notes.txt', parent: { id: '0' } };
  expect(
    await partsOf(box('POST /files/content', { files: [file('x')], body: { attributes } })),
  ).toMatchObject([
    ['attributes', JSON.stringify(attributes)],
    ['file', { text: 'x' }],
  ]);

  const mdfilters = [{ scope: 'enterprise', templateKey: 'contract', filters: { category: 'online' } }];
  const { url } = box('GET /search', { query: { fields: ['id', 'name'], mdfilters } });
  expect(pairs(url.split('?')[1])).toEqual(['fields=id,name', `mdfilters=${JSON.stringify(mdfilters)}`]);
});

it("Docker and Gitea get Swagger 2.0's collection formats and uploads", async () => {
  const [docker, gitea] = [await vendor('docker.yaml'), await vendor('gitea.json')];
  expect(docker('GET /images/get', { query: { names: ['a', 'b'] } }).url).toMatch(
    /\/images\/get\?names=a,b$/,
  );
  expect(docker('POST /images/load', { files: [file('tar')] })).toMatchObject({
    contentType: 'application/x-tar',
    text: 'tar',
  });
  expect(gitea('GET /notifications', { query: { 'status-types': ['unread', 'pinned'] } }).url).toMatch(
    /\?status-types=unread&status-types=pinned$/,
  );
  expect(gitea('POST /markdown/raw', { body: '# Hi' })).toMatchObject({
    contentType: 'text/plain',
    text: '# Hi',
  });
});

it("Paperclip's attachment upload, which declares no body, is multipart", async () => {
  const paperclip = await vendor('paperclip.json');
  const args = { pathParams: { issueId: 'i1' }, files: [file('x')] };
  const request = paperclip('POST /api/companies/{companyId}/issues/{issueId}/attachments', args);
  expect(request.url).toBe('/api/companies/acme/issues/i1/attachments');
  expect(await partsOf(request)).toMatchObject([['file', { name: 'notes.txt', text: 'x' }]]);
});
