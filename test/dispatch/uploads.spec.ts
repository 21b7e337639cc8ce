import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { StoredBytes } from '../../src/assets/index.js';
import { LocalWorkspace } from '../../src/workspaces/local/local-workspace.js';
import {
  type Hatchway,
  type Runner,
  startHatchway,
  startHost,
  temporaryFolder,
  type TestHost,
} from '../support/index.js';
import { scratchFolder } from '../workspaces/fixtures.js';
import { addAsset, afterNext, LOSSES_OF_AUTHORITY } from '../artifact-install/installs.js';
import { describeRoundTrip } from '../workspaces/round-trip.js';

describeRoundTrip({ local: (root) => ({ type: 'local', root }) });

describe('the files of a call', () => {
  const MAX_BYTES = 1000;
  const FILE = { path: 'data/file.csv' };
  let hatchway: Hatchway, host: TestHost, runner: Runner;
  let roots: string, root: string, artifactId: string;

  const upload = (files: unknown, callId?: string, more = {}) =>
    runner.call('call_api', { operationId: 'POST /files', files, ...more }, callId);
  const deny = () => hatchway.admin('POST', `/admin/v1/assets/${artifactId}/deny`);

  async function expectRefusal(files: unknown, code: string, more = {}) {
    expect((await upload(files, undefined, more)).body).toMatchObject({ code, outcome: 'not_sent' });
    expect(host.requests).toEqual([]);
  }

  beforeAll(async () => {
    roots = temporaryFolder();
    host = await startHost(['POST /files', 'GET /list']);
    hatchway = await startHatchway({
      hosts: [host.settings],
      workspaces: { localRoots: [roots] },
      limits: { uploadBytes: MAX_BYTES },
    });
  });
  beforeEach(async () => {
    root = scratchFolder(roots);
    fs.mkdirSync(join(root, 'data'));
    fs.writeFileSync(join(root, FILE.path), 'a,b');
    fs.symlinkSync(FILE.path, join(root, 'link'));
    ({ artifactId } = await addAsset(hatchway, 'notes'));
    runner = await hatchway.admit({ agentId: randomUUID(), workspace: { type: 'local', root } });
    host.requests.length = 0;
  });
  afterAll(() => Promise.all([hatchway.close(), host.close()]));

  test('arrive in order, with their fields, names and types', async () => {
    await upload([
      { ...FILE, artifactId: null, field: 'table' },
      { artifactId, path: '' },
    ]);
    const [{ body, headers }] = host.requests;
    const form = await new Response(new Uint8Array(body), { headers: headers as never }).formData();
    const parts = [...form].map(async ([field, file]: [string, File]) => [
      field,
      file.name,
      file.type,
      await file.text(),
    ]);
    expect(await Promise.all(parts)).toEqual([
      ['table', 'file.csv', 'text/csv', 'a,b'],
      ['file', 'notes.txt', 'text/plain', 'notes'],
    ]);
  });

  test.each(['json', 'png', 'README', 'data/.csv'])(
    'a file named %s has no extension to tell its type',
    async (path) => {
      fs.writeFileSync(join(root, path), 'x');
      await upload([{ path }]);
      expect(host.requests[0].body.toString()).toMatch(/content-type: application\/octet-stream/i);
    },
  );

  test.each([
    [[{}], 'invalid_arguments'],
    [[{ ...FILE, artifactId: 'both' }], 'invalid_arguments'],
    [[{ url: 'http://127.0.0.1/file' }], 'invalid_arguments'],
    [Array(11).fill(FILE), 'invalid_arguments'],
    [[FILE, { path: 'link' }], 'path_denied'],
    [[{ path: '../file.csv' }], 'path_denied'],
    [[{ path: 'data' }], 'path_denied'],
    [[{ path: 'absent' }], 'file_not_found'],
    [[{ artifactId: 'unknown' }], 'asset_not_found'],
  ])('bad entries send nothing (%#)', (files, code) => expectRefusal(files, code));

  test('without a workspace only artifacts can be uploaded', async () => {
    runner = await hatchway.admit();
    await expectRefusal([FILE], 'path_denied');
    expect((await upload([{ artifactId }])).body.result.ok).toBe(true);
  });

  test('share one limit with each other and with the body', async () => {
    fs.writeFileSync(join(root, 'large'), 'x'.repeat(MAX_BYTES - 'notes'.length));
    const large = { path: 'large' };
    await expectRefusal([large, { artifactId }, FILE], 'request_too_large');
    await expectRefusal([large, FILE, { artifactId }], 'request_too_large');
    await expectRefusal([large, { artifactId }], 'request_too_large', { body: { a: 'b' } });
    expect((await upload([large, { artifactId }])).body.result.ok).toBe(true);
  });

  test("another agent's snapshot is not found", async () => {
    const { artifact } = await (
      await hatchway.admit()
    ).result('save_api_response', { operationId: 'GET /list' });
    host.requests.length = 0;
    await expectRefusal([{ artifactId: artifact.artifactId }], 'asset_not_found');
  });

  test('are not read again for a replay', async () => {
    await upload([FILE], 'one');
    fs.rmSync(join(root, FILE.path));
    expect([(await upload([FILE], 'one')).body.replayed, host.requests.length]).toEqual([true, 1]);
  });

  describe.each<[string, () => [object, string]]>([
    ['an artifact', () => [hatchway.app.get(StoredBytes), 'open']],
    ['a later path', () => [LocalWorkspace.prototype, 'read']],
  ])('while %s is being read', (_source, step) => {
    test.each<(typeof LOSSES_OF_AUTHORITY)[number]>([
      ...LOSSES_OF_AUTHORITY,
      ['denied its artifact', deny, 'asset_not_found'],
    ])('a run that is %s sends nothing', async (_name, lose, code) => {
      afterNext(...step(), () => lose(hatchway, runner));
      await expectRefusal([{ artifactId }, FILE], code);
    });
  });
});
