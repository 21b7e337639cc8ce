import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { StoredBytes } from '../../src/assets/index.js';
import { LocalWorkspace } from '../../src/workspaces/local/local-workspace.js';
import {
  dumpDatabase,
  type Hatchway,
  type Runner,
  startHatchway,
  startHost,
  temporaryFolder,
  type TestHost,
} from '../support/index.js';
import { scratchFolder, tree } from '../workspaces/fixtures.js';
import {
  addAsset,
  afterNext,
  auditOf,
  changeTask,
  LOSSES_OF_AUTHORITY,
  sha256Of,
  toolsOf,
} from './installs.js';

const TOOL = 'download_artifact';
const CONTENT = 'private content';
const MAX_BYTES = 1000;

let hatchway: Hatchway;
let host: TestHost;
let roots: string, root: string;
let runner: Runner;
let args: Awaited<ReturnType<typeof addAsset>> & { destination: string };

const admit = (binding: object = {}) =>
  hatchway.admit({ agentId: randomUUID(), workspace: { type: 'local', root }, ...binding });
const audit = () => auditOf(hatchway, runner, 'runner.artifact_install');
const installed = () => ({ ok: true, path: 'to.txt', byteSize: CONTENT.length, sha256: sha256Of(CONTENT) });
const deny = () => hatchway.admin('POST', `/admin/v1/assets/${args.artifactId}/deny`);

beforeAll(async () => {
  roots = temporaryFolder();
  host = await startHost(['GET /list'], () => [1, 2, 3]);
  hatchway = await startHatchway({
    hosts: [host.settings],
    workspaces: { localRoots: [roots] },
    limits: { installBytes: MAX_BYTES },
    env: { PAPERCLIP_RUNNER_API_TOOLS_COMPANY_IDS: 'acme, rival' },
  });
});
beforeEach(async () => {
  root = scratchFolder(roots);
  runner = await admit();
  args = { ...(await addAsset(hatchway, CONTENT)), destination: 'to.txt' };
});
afterEach(() => jest.restoreAllMocks());
afterAll(() => Promise.all([hatchway.close(), host.close()]));

describe('offering', () => {
  const withInstaller = (installer: boolean) => ({ workspace: { type: 'local', root, installer } });

  test.each<[string, () => object, string?]>([
    ['a standard run', () => ({})],
    ['codex', () => ({ provider: 'codex' })],
    ['claude', () => ({ provider: 'claude' })],
    ['a review', () => ({ kind: 'review' })],
    ['a plugin with an installer', () => ({ kind: 'plugin', ...withInstaller(true) })],
    ['a plugin', () => ({ kind: 'plugin' }), 'tool_unavailable'],
    ['no installer', () => withInstaller(false), 'tool_unavailable'],
    ['no workspace', () => ({ workspace: undefined }), 'tool_unavailable'],
    ['dot', () => ({ provider: 'dot' }), 'tool_unavailable'],
    ['muse', () => ({ provider: 'muse' }), 'tool_unavailable'],
    ['grok', () => ({ provider: 'grok' }), 'tool_unavailable'],
    ['Grok', () => ({ provider: 'Grok' }), 'tool_unavailable'],
    ['Ask', () => ({ workMode: 'ask' }), 'work_mode_denied'],
    ['planning', () => ({ workMode: 'planning' }), 'work_mode_denied'],
    ['a skill test', () => ({ workMode: 'skill_test' }), 'tool_unavailable'],
    ['API tools off', () => ({ apiTools: false }), 'tools_disabled'],
    ['a company off the allowlist', () => ({ companyId: 'other' }), 'tools_disabled'],
  ])('%s', async (_name, binding, refusal = undefined) => {
    runner = await admit(binding());
    const isListed = (await toolsOf(runner)).some(({ name }) => name === TOOL);
    const { status, body } = await runner.call(TOOL, args);
    expect([isListed, status, body.code, tree(root)]).toEqual(
      refusal ? [false, 403, refusal, {}] : [true, 200, undefined, { 'to.txt': CONTENT }],
    );
    expect(await audit()).toMatchObject([
      refusal ? { outcome: 'refused', code: refusal } : { outcome: 'completed' },
    ]);
  });

  test.each(LOSSES_OF_AUTHORITY)('the attempt of a run that was %s is audited', async (_name, lose, code) => {
    await lose(hatchway, runner);
    await runner.call(TOOL, args);
    expect(await audit()).toMatchObject([
      { agentId: runner.binding.agentId, artifactId: args.artifactId, outcome: 'refused', code },
    ]);
  });

  test('follows the current mode, and an accepted plan is not standard mode', async () => {
    await changeTask(hatchway, runner, { workMode: 'planning' });
    await changeTask(hatchway, runner, { planAccepted: true });
    expect((await runner.call(TOOL, args)).body.code).toBe('tool_unavailable');
    await changeTask(hatchway, runner, { workMode: 'standard' });
    expect(await runner.result(TOOL, args)).toEqual(installed());
  });

  test('the definition is short, and warns of the content', async () => {
    const definition = (await toolsOf(runner)).find(({ name }) => name === TOOL);
    expect(Buffer.byteLength(JSON.stringify(definition))).toBeLessThanOrEqual(1100);
    expect(definition.description).toMatch(/local helper.*untrusted.*not made executable/);
  });
});

describe('installing', () => {
  test('gives the path, size and hash, and keeps content and names out of the database', async () => {
    expect(await runner.result(TOOL, args, 'one')).toEqual(installed());
    expect(tree(root)).toEqual({ 'to.txt': CONTENT });
    const { destination: _destination, ...artifact } = args;
    expect(await audit()).toMatchObject([{ callId: 'one', outcome: 'completed', ...artifact }]);
    expect(await dumpDatabase(hatchway.databaseUrl)).not.toMatch(/private content|to\.txt/);
  });

  test('repairs arguments that have one reading', async () => {
    const sloppy = {
      destination: './/to.txt',
      byteSize: `${args.byteSize}`,
      sha256: `SHA256:${args.sha256.toUpperCase()}`,
    };
    expect(await runner.result(TOOL, { ...args, ...sloppy })).toEqual(installed());
  });

  test('an identical file is success, and is not replaced', async () => {
    fs.writeFileSync(join(root, 'to.txt'), CONTENT);
    const { ino } = fs.statSync(join(root, 'to.txt'));
    expect(await runner.result(TOOL, args)).toEqual(installed());
    expect(fs.statSync(join(root, 'to.txt')).ino).toBe(ino);
  });

  test.each([
    [{ byteSize: 3 }, 409, 'artifact_mismatch'],
    [{ sha256: '0'.repeat(64) }, 409, 'artifact_mismatch'],
    [{ byteSize: 7, sha256: sha256Of('private') }, 409, 'artifact_mismatch'],
    [{ sha256: 'abc' }, 400, 'invalid_arguments'],
    [{ artifactId: 'unknown' }, 404, 'asset_not_found'],
    [{ destination: '../to.txt' }, 400, 'path_denied'],
    [{ destination: 'link' }, 400, 'path_denied'],
    [{ destination: 'missing/to.txt' }, 404, 'folder_not_found'],
    [{ destination: 'taken' }, 409, 'destination_conflict'],
  ])('%j is refused, audited, and uses up no call id', async (change, status, code) => {
    fs.writeFileSync(join(root, 'taken'), 'mine');
    fs.symlinkSync('absent', join(root, 'link'));
    const refusal = await runner.call(TOOL, { ...args, ...change }, 'one');
    expect(refusal).toMatchObject({ status, body: { code, outcome: 'not_sent' } });
    expect(tree(root)).toEqual({ taken: 'mine', link: '-> absent' });
    expect(await audit()).toMatchObject([{ callId: 'one', agentId: runner.binding.agentId, code }]);
    expect(await runner.result(TOOL, args, 'one')).toEqual(installed());
  });

  test('needs a call id', async () => {
    expect((await runner.call(TOOL, args, null)).body.detail).toContain('"callId"');
    expect(tree(root)).toEqual({});
  });

  test('the size limit holds to the byte, and its refusal says what to do instead', async () => {
    const install = async (size: number) =>
      runner.call(TOOL, { ...(await addAsset(hatchway, 'x'.repeat(size))), destination: `${size}` });
    expect((await install(MAX_BYTES)).status).toBe(200);
    expect(await install(MAX_BYTES + 1)).toMatchObject({
      status: 413,
      body: { code: 'artifact_too_large', detail: expect.stringMatching(/Page it.*narrow the source query/) },
    });
    expect(fs.readdirSync(root)).toEqual([`${MAX_BYTES}`]);
  });

  test('bytes that were damaged in the store are not installed', async () => {
    const stored = fs
      .readdirSync(hatchway.dataDir, { recursive: true, encoding: 'utf8' })
      .find((path) => path.endsWith(args.artifactId))!;
    fs.chmodSync(join(hatchway.dataDir, stored), 0o600);
    fs.writeFileSync(join(hatchway.dataDir, stored), CONTENT.toUpperCase());
    const { body } = await runner.call(TOOL, args);
    expect([body.code, body.detail, tree(root)]).toEqual([
      'artifact_mismatch',
      expect.stringContaining('damaged'),
      {},
    ]);
  });

  test.each([
    ['agent', { agentId: 'other' }],
    ['responsible user', { responsibleUserId: 'other' }],
    ['company', { companyId: 'rival' }],
  ])("another %s cannot install a run's snapshot", async (_name, difference) => {
    const { artifactId, byteSize, sha256 } = (
      await runner.result('save_api_response', { operationId: 'GET /list' })
    ).artifact;
    const snapshot = { artifactId, byteSize, sha256, destination: 'list.json' };
    const stranger = await admit({ agentId: runner.binding.agentId, ...difference });
    expect([(await stranger.call(TOOL, snapshot)).body.code, tree(root)]).toEqual(['asset_not_found', {}]);
    await runner.result(TOOL, snapshot);
    expect(tree(root)).toEqual({ 'list.json': '[1,2,3]' });
  });

  test('two repeats stage one file between them', async () => {
    const stage = jest.spyOn(LocalWorkspace.prototype, 'stage');
    const replies = await Promise.all(Array.from({ length: 10 }, () => runner.call(TOOL, args, 'one')));
    const kinds = replies.map(({ body }) => body.code ?? (body.replayed ? 'replayed' : 'first'));
    expect(kinds.filter((kind) => kind !== 'call_in_progress' && kind !== 'replayed')).toEqual(['first']);
    expect([stage.mock.calls.length, tree(root)]).toEqual([1, { 'to.txt': CONTENT }]);
  });
});

describe.each<[string, () => [object, string]]>([
  ['while the store is read', () => [hatchway.app.get(StoredBytes), 'open']],
  ['between staging and publishing', () => [LocalWorkspace.prototype, 'stage']],
])('%s', (_moment, step) => {
  test.each<(typeof LOSSES_OF_AUTHORITY)[number]>([
    ...LOSSES_OF_AUTHORITY,
    ['denied its artifact', deny, 'asset_not_found'],
  ])('a run that is %s publishes nothing', async (_name, lose, code) => {
    afterNext(...step(), () => lose(hatchway, runner));
    expect((await runner.call(TOOL, args)).body).toMatchObject({ code, outcome: 'not_sent' });
    expect(tree(root)).toEqual({});
    expect(await audit()).toMatchObject([{ artifactId: args.artifactId, code }]);
  });
});

describe('the same call again', () => {
  const loseAcknowledgement = () =>
    afterNext(LocalWorkspace.prototype, 'publish', () => Promise.reject(new Error('Lost')));

  test('after a lost acknowledgement verifies, and does not install again', async () => {
    loseAcknowledgement();
    expect(await runner.result(TOOL, args, 'one')).toMatchObject({
      ok: false,
      outcome: 'unknown',
      path: 'to.txt',
    });
    const folderChangedAt = fs.statSync(root, { bigint: true }).mtimeNs;
    expect((await runner.call(TOOL, args, 'one')).body).toMatchObject({
      replayed: true,
      result: installed(),
    });
    expect(fs.statSync(root, { bigint: true }).mtimeNs).toBe(folderChangedAt);
    expect((await audit()).map(({ outcome }) => outcome)).toEqual(['unknown', 'verified']);
  });

  describe.each([true, false])('acknowledged: %s', (isAcknowledged) => {
    beforeEach(async () => {
      if (!isAcknowledged) loseAcknowledgement();
      await runner.result(TOOL, args, 'one');
    });

    test('a missing file is an error, which a new call mends', async () => {
      fs.rmSync(join(root, 'to.txt'));
      const { status, body } = await runner.call(TOOL, args, 'one');
      expect([status, body.code, body.outcome, tree(root)]).toEqual([
        409,
        'destination_missing',
        undefined,
        {},
      ]);
      expect(await runner.result(TOOL, args, 'two')).toEqual(installed());
    });

    test('a changed file is an error, and stays', async () => {
      fs.writeFileSync(join(root, 'to.txt'), 'edited');
      expect((await runner.call(TOOL, args, 'one')).body.code).toBe('destination_conflict');
      expect(tree(root)).toEqual({ 'to.txt': 'edited' });
    });
  });

  test.each<(typeof LOSSES_OF_AUTHORITY)[number]>([
    ...LOSSES_OF_AUTHORITY,
    ['denied its artifact', deny, 'asset_not_found'],
  ])('is refused to a run that is %s', async (_name, lose, code) => {
    await runner.result(TOOL, args, 'one');
    await lose(hatchway, runner);
    expect((await runner.call(TOOL, args, 'one')).body.code).toBe(code);
  });

  test('with another destination is a conflict', async () => {
    await runner.result(TOOL, args, 'one');
    expect((await runner.call(TOOL, { ...args, destination: 'other' }, 'one')).body.code).toBe(
      'call_id_conflict',
    );
  });
});
