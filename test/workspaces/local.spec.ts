import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Workspaces } from '../../src/workspaces/index.js';
import { describeContract } from './contract.js';
import { describeStreaming } from './streaming.js';
import { createWorkspaces, folderIn, proceed, scratchFolder, tooLarge, valueOrCode } from './fixtures.js';

describeContract((root) => ({ type: 'local', root }), { raceRounds: 150 });
describeStreaming((root) => ({ type: 'local', root }));

describe('a local workspace', () => {
  const scratch = scratchFolder();
  const allowed = folderIn(scratch, 'allowed');
  const dataDir = folderIn(allowed, 'state/data');
  const directory = folderIn(allowed, 'assets');
  let workspaces: Workspaces;

  beforeAll(async () => {
    fs.symlinkSync(allowed, join(scratch, 'alias'));
    fs.symlinkSync(folderIn(scratch, 'allowed-not'), join(allowed, 'escape'));
    for (const folder of [allowed, dataDir, directory]) fs.writeFileSync(join(folder, 'file'), 'text');
    workspaces = await createWorkspaces({
      dataDir,
      storage: { type: 'local', directory },
      workspaces: { localRoots: [join(scratch, 'alias'), join(scratch, 'missing')] },
    });
  });
  afterAll(() => fs.rmSync(scratch, { recursive: true }));

  test.each([
    [{ root: join(scratch, 'allowed-not') }, 'outside workspaces.localRoots'],
    [{ root: `${allowed}/..` }, 'outside workspaces.localRoots'],
    [{ root: join(allowed, 'escape') }, 'outside workspaces.localRoots'],
    [{ root: join(allowed, 'missing') }, 'not a folder'],
    [{ root: join(allowed, 'file') }, 'not a folder'],
    [{ root: dataDir }, 'own data folder'],
    [{ root: directory }, 'own data folder'],
    [{ root: 'allowed' }, 'absolute path'],
    [{ root: `${allowed}\0` }, 'no NUL'],
    [{}, '"root" is required'],
    [{ root: allowed, host: 'x' }, '"host" is not known'],
    [{ root: allowed, type: 'constructor' }, 'one of local, ssh, daytona'],
  ])('admission refuses binding %#', async (fields, detail) => {
    await expect(workspaces.admit({ type: 'local', ...fields })).rejects.toMatchObject({
      status: 400,
      detail: expect.stringContaining(detail),
    });
  });

  test('the binding keeps the real path of its root', async () => {
    const binding = await workspaces.admit({ type: 'local', root: join(scratch, 'alias/') });
    expect(workspaces.describe(binding)).toEqual({ type: 'local', root: allowed });
  });

  test.each(['state/data', 'assets'])("Hatchway's own folder %s is closed", async (folder) => {
    const binding = await workspaces.admit({ type: 'local', root: allowed });
    expect(await valueOrCode(workspaces.read(binding, 'file', 9, tooLarge))).toBe('text');
    expect(await valueOrCode(workspaces.read(binding, `${folder}/file`, 9, tooLarge))).toBe('path_denied');
    const install = workspaces.install(binding, `${folder}/new`, Buffer.from('x'), proceed);
    expect(await valueOrCode(install)).toBe('path_denied');
  });

  test('a root that the settings no longer allow is refused', async () => {
    const binding = await workspaces.admit({ type: 'local', root: allowed });
    const narrowed = await createWorkspaces();
    expect(await valueOrCode(narrowed.read(binding, 'file', 9, tooLarge))).toBe('workspace_unusable');
  });

  test('no descriptor stays open, after success or refusal', async () => {
    const binding = await workspaces.admit({ type: 'local', root: allowed });
    for (const path of [
      'file',
      'state',
      'escape/x',
      'state/data/file',
      'state/no/x',
      'state/new',
      'file/x',
    ]) {
      await valueOrCode(workspaces.read(binding, path, 2, tooLarge));
      await valueOrCode(workspaces.install(binding, path, Buffer.from('x'), proceed));
    }
    const open = fs
      .readdirSync('/proc/self/fd')
      .map((descriptor) => `/proc/self/fd/${descriptor}`)
      .filter((link) => fs.existsSync(link) && fs.readlinkSync(link).startsWith(scratch));
    expect(open).toEqual([]);
  });
});
