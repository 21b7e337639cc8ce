import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { StoredBytes } from '../../src/assets/index.js';
import { ADMIN_TOKEN, eventually, type Runner, temporaryFolder } from '../support/index.js';
import { CONTENT, download, listed, newCompany, pageOf, type Rig, startRig } from '../capture/rig.js';
import { sha256 } from './store-contract.js';

const BODY = '["0123456789abcdefghijklmnopqrstuvwxyz"]';
const ETAG = `"${sha256(BODY)}"`;

let rig: Rig;
let root: string;
let owner: Runner;
let assetId: string;

beforeAll(async () => {
  root = temporaryFolder();
  const env = { PAPERCLIP_ATTACHMENT_MAX_BYTES: '1000' };
  // The host has the content operation too, so that an id could be passed on to it.
  rig = await startRig({ env, workspaces: { localRoots: [root] } }, [CONTENT, 'PUT /files/{name}']);
});
beforeEach(async () => {
  owner = await newCompany(rig, { responsibleUserId: 'ada', workspace: { type: 'local', root } });
  assetId = await rig.save(owner, BODY, 'application/json');
  rig.reset();
  rig.host.handler = () => ({});
});
afterAll(() => rig.close());

/** A run like the owner's, but for the changes. */
const runWith = (changes: object) => rig.admit({ ...owner.binding, taskId: randomUUID(), ...changes });
const fromRoute = (init?: RequestInit) => download(owner, assetId, init);

const PATHS: Record<string, (runner: Runner, id: string) => ReturnType<Runner['call']>> = {
  route: (runner, id) => runner.request('GET', `/api/assets/${id}/content`),
  read: (runner, id) => runner.call('call_api', pageOf(id)),
  page: (runner, id) => runner.call('call_api', pageOf(id, { limitBytes: 4 })),
  save: (runner, id) => runner.call('save_api_response', pageOf(id)),
  query: (runner, artifactId) => runner.call('query_artifact', { artifactId }),
  find: (runner, artifactId) => runner.call('query_artifact', { artifactId, find: 'a' }),
  upload: (runner, artifactId) =>
    runner.call('call_api', {
      operationId: 'PUT /files/{name}',
      pathParams: { name: randomUUID() },
      files: [{ artifactId }],
    }),
  install: (runner, artifactId) =>
    runner.call('download_artifact', {
      artifactId,
      destination: randomUUID(),
      byteSize: BODY.length,
      sha256: sha256(BODY),
    }),
};

async function expectOpen(runner: Runner, id = assetId) {
  for (const [path, take] of Object.entries(PATHS)) {
    const { status, body } = await take(runner, id);
    expect({ path, status, error: body.result?.error }).toEqual({ path, status: 200 });
  }
}

async function expectClosed(runner: Runner, id = assetId) {
  const before = { requests: rig.host.requests.length, files: readdirSync(root) };
  for (const [path, take] of Object.entries(PATHS)) {
    const { status, body } = await take(runner, id);
    expect({ path, status, code: body.code }).toEqual({ path, status: 404, code: 'asset_not_found' });
  }
  expect({ requests: rig.host.requests.length, files: readdirSync(root) }).toEqual(before);
}

describe('a snapshot', () => {
  test('is open on every path to a later run of the same company, agent and responsible user', async () => {
    await rig.admin('POST', `/admin/v1/runs/${owner.runId}/stop`);
    await expectOpen(await runWith({}));
    expect((await fromRoute()).status).toBe(403);
  });

  test.each([
    ['another agent', { agentId: 'agent-2' }],
    ['another responsible user', { responsibleUserId: 'grace' }],
    ['no responsible user', { responsibleUserId: undefined }],
    ['another company', { companyId: 'rival' }],
  ])('is 404 on every path to a run with %s', async (_name, changes) => expectClosed(await runWith(changes)));

  test('with no responsible user is open only to runs with none', async () => {
    const id = await rig.save(await runWith({ responsibleUserId: undefined }), BODY, 'application/json');
    await expectClosed(owner, id);
    await expectOpen(await runWith({ responsibleUserId: undefined }), id);
  });

  test('is 404 to the agent that takes over its task', async () => {
    const { companyId, taskId } = owner.binding;
    await runWith({ agentId: 'agent-2' });
    await rig.admin('PATCH', `/admin/v1/companies/${companyId}/tasks/${taskId}`, {
      assigneeAgentId: 'agent-2',
    });
    await expectClosed(await runWith({ agentId: 'agent-2', taskId }));
  });

  test('that is denied is 404 on every path to its owner, and still open to an admin', async () => {
    expect((await rig.admin('POST', `/admin/v1/assets/${assetId}/deny`)).body.deniedAt).toEqual(
      expect.any(String),
    );
    await expectClosed(owner);
    expect((await download({ url: rig.url, token: ADMIN_TOKEN }, assetId)).bytes.toString()).toBe(BODY);
  });

  test.each(Object.keys(PATHS).filter((path) => path !== 'route'))(
    'that is denied while the store is being read is withheld: %s',
    async (path) => {
      const stored = rig.app.get(StoredBytes);
      const open = stored.open.bind(stored);
      jest.spyOn(stored, 'open').mockImplementationOnce(async (...args) => {
        await rig.admin('POST', `/admin/v1/assets/${assetId}/deny`);
        return open(...args);
      });
      expect((await PATHS[path](owner, assetId)).status).toBe(404);
      expect(rig.host.requests).toEqual([]);
    },
  );
});

describe('an attachment', () => {
  async function upload(body: string | FormData, { type = '', search = '' } = {}) {
    const response = await fetch(`${rig.url}/admin/v1/companies/${owner.binding.companyId}/assets${search}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...(type && { 'content-type': type }) },
      body,
    });
    return { status: response.status, ...((await response.json()) as { assetId: string }) };
  }

  function formOf(...contents: string[]) {
    const form = new FormData();
    for (const content of contents) form.append('file', new Blob([content]), 'prix (été).csv');
    return form;
  }

  test("is open to all of its company's runs and to no others", async () => {
    const { assetId: id } = await upload(BODY, { type: 'application/json' });
    await expectOpen(await runWith({ agentId: 'agent-2', responsibleUserId: undefined }), id);
    await expectClosed(await runWith({ companyId: 'rival' }), id);
  });

  test('takes its name from a form or the query, and a missing type from its name', async () => {
    const fromForm = await upload(formOf('a,b'));
    expect(fromForm).toMatchObject({ status: 201, contentType: 'text/csv', sha256: sha256('a,b') });
    expect((await download(owner, fromForm.assetId)).headers['content-disposition']).toBe(
      "attachment; filename*=UTF-8''prix%20%28%C3%A9t%C3%A9%29.csv",
    );
    const likeCurl = { type: 'application/x-www-form-urlencoded', search: '?fileName=notes.md' };
    const empty = await upload('', likeCurl);
    expect(empty).toMatchObject({ status: 201, contentType: 'text/markdown', byteSize: 0 });
    expect(await owner.result('call_api', pageOf(empty.assetId, {}))).toMatchObject({ ok: true, data: '' });
    expect((await download(owner, empty.assetId)).status).toBe(200);
  });

  test.each([
    [999, 201],
    [1000, 201],
    [1001, 413],
    [2_000_000, 413],
  ])('of %d bytes gives %d', async (size, status) => {
    const content = 'x'.repeat(size);
    expect([await upload(content), await upload(formOf(content))]).toMatchObject([{ status }, { status }]);
  });

  test('is refused from a form with no file, two files or a broken frame', async () => {
    const replies = [
      await upload(formOf()),
      await upload(formOf('a', 'b')),
      await upload('--', { type: 'multipart/form-data' }),
    ];
    expect(replies).toMatchObject(Array(3).fill({ status: 400, code: 'invalid_arguments' }));
    expect(await listed(rig, 'assets', owner)).toHaveLength(1);
  });
});

describe('the content route', () => {
  test('keeps a browser from running what it serves', async () => {
    assetId = await rig.save(owner, '<script>alert(1)</script>', 'text/html');
    expect((await fromRoute()).headers).toMatchObject({
      'content-disposition': `attachment; filename*=UTF-8''${assetId}.html`,
      'content-security-policy': expect.stringContaining('sandbox'),
      'x-content-type-options': 'nosniff',
    });
  });

  test('needs a token, and never asks a host', async () => {
    expect((await download({ url: rig.url }, assetId)).status).toBe(401);
    expect((await download({ url: rig.url, token: 'guess' }, assetId)).status).toBe(401);
    expect((await download(owner, randomUUID())).status).toBe(404);
    expect(rig.host.requests).toEqual([]);
  });

  test('cuts off a download whose run is stopped', async () => {
    const slowStore = new PassThrough();
    slowStore.write(BODY.slice(0, 10));
    jest.spyOn(rig.app.get(StoredBytes), 'open').mockResolvedValue(slowStore);
    const headers = { authorization: `Bearer ${owner.token}` };
    const response = await fetch(`${rig.url}/api/assets/${assetId}/content`, { headers });
    await rig.admin('POST', `/admin/v1/runs/${owner.runId}/stop`);
    await expect(response.text()).rejects.toMatchObject({ message: 'terminated' });
    await eventually(() => slowStore.destroyed);
  });

  test('answers HEAD and conditional requests', async () => {
    expect(await fromRoute({ method: 'HEAD' })).toMatchObject({
      status: 200,
      headers: { etag: ETAG, 'content-length': '40', 'accept-ranges': 'bytes' },
    });
    const statusFor = async (headers: Record<string, string>) => (await fromRoute({ headers })).status;
    expect(await statusFor({ 'if-none-match': `"other", W/${ETAG}` })).toBe(304);
    expect(await statusFor({ 'if-none-match': '"other"' })).toBe(200);
    expect(await statusFor({ range: 'bytes=0-1', 'if-range': ETAG })).toBe(206);
    expect(await statusFor({ range: 'bytes=0-1', 'if-range': '"other"' })).toBe(200);
  });

  test.each([
    ['bytes=2-4', 206, 'bytes 2-4/40'],
    ['bytes=38-', 206, 'bytes 38-39/40'],
    ['BYTES=39-99999999999999999999', 206, 'bytes 39-39/40'],
    ['bytes=-3', 206, 'bytes 37-39/40'],
    ['bytes=-41', 206, 'bytes 0-39/40'],
    ['bytes=0-1, 2-3', 206, 'bytes 0-3/40'],
    ['bytes=40-', 416, 'bytes */40'],
    ['bytes=-0', 416, 'bytes */40'],
    ['bytes=0-1,5-6', 200, undefined],
    ['bytes=one-two', 200, undefined],
    ['lines=0-1', 200, undefined],
  ])('answers the range %s with %d', async (range, status, sent) => {
    const reply = await fromRoute({ headers: { range } });
    expect([reply.status, reply.headers['content-range']]).toEqual([status, sent]);
  });

  test('sends exactly the bytes that it names, for random Range headers', async () => {
    const position = fc.oneof(
      { arbitrary: fc.nat(45).map(String), weight: 5 },
      fc.constantFrom('', '', ' ', '-1', '1e1', '0x1', '1.5', 'NaN', '007', '9'.repeat(400), 'é'),
    );
    const specs = fc.array(
      fc.tuple(position, position).map((ends) => ends.join('-')),
      { maxLength: 3 },
    );
    const ranges = fc.oneof({ arbitrary: specs.map((list) => `bytes=${list}`), weight: 9 }, fc.string());
    const seen = new Set<number>();
    await fc.assert(
      fc.asyncProperty(ranges, async (range) => {
        const { status, headers, bytes } = await fromRoute({ headers: { range } });
        seen.add(status);
        if (status === 416) return;
        const [first, last] = status === 206 ? headers['content-range'].match(/\d+/g)!.map(Number) : [0, 39];
        expect(bytes.toString()).toBe(BODY.slice(first, last + 1));
        expect(bytes).toHaveLength(last + 1 - first);
      }),
      { seed: 811, numRuns: 200 },
    );
    expect([...seen].sort()).toEqual([200, 206, 416]);
  });
});
