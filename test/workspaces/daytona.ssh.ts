import * as fs from 'node:fs';
import { dirname } from 'node:path';
import type { Workspaces } from '../../src/workspaces/index.js';
import { describeContract } from './contract.js';
import { DAYTONA_KEY, type DaytonaStandIn, startDaytona } from './daytona-stand-in.js';
import { createWorkspaces, folderIn, scratchFolder, tooLarge, tree } from './fixtures.js';
import { requestIn } from './sshd.js';

// Part of the SSH suite because its commands need python3.

let daytona: DaytonaStandIn;
beforeAll(async () => (daytona = await startDaytona()));
afterAll(() => daytona.close());

describeContract((root) => daytona.bind(root), { raceRounds: 15 });

describe('a Daytona workspace', () => {
  const root = scratchFolder();
  let workspaces: Workspaces;

  const read = async (fields: object) =>
    workspaces.read(await workspaces.admit(daytona.bind(root, fields)), 'file', 9, tooLarge);

  beforeAll(async () => (workspaces = await createWorkspaces()));
  beforeEach(() =>
    Object.assign(daytona, { commands: [], uploads: [], state: 'started', losesAnswers: false }),
  );
  afterAll(() => fs.rmSync(root, { recursive: true }));

  test('says that it cannot stream a large file, in either direction', async () => {
    const binding = await workspaces.admit(daytona.bind(root));
    const content = { byteSize: 2 ** 30, sha256: '0'.repeat(64), chunks: jest.fn() };
    const refusal = { status: 413, detail: expect.stringContaining('"daytona" cannot stream') };
    await expect(workspaces.readInto(binding, 'file', 2 ** 30, tooLarge, jest.fn())).rejects.toMatchObject(
      refusal,
    );
    await expect(workspaces.install(binding, 'file', content, jest.fn())).rejects.toMatchObject(refusal);
    expect([daytona.commands, daytona.uploads]).toEqual([[], []]);
  });

  test.each([
    [{ apiKey: 'wrong' }, 422, 'key is missing or was refused'],
    [{ sandboxId: 'gone' }, 422, 'no sandbox'],
    [{ sandboxId: null }, 400, '"sandboxId"'],
    [{ sandboxId: '..' }, 400, '"sandboxId"'],
    [{ apiKey: null }, 400, 'needs its own "apiKey"'],
  ])('refuses %j', async (fields, status, detail) => {
    await expect(read(fields)).rejects.toMatchObject({ status, detail: expect.stringContaining(detail) });
    expect(daytona.commands).toEqual([]);
  });

  test.each([
    ...['stopped', 'stopping', 'archived', 'archiving', 'paused'].map((state) => [
      state,
      422,
      'must start it',
    ]),
    ...['error', 'build_failed', 'destroyed'].map((state) => [state, 422, 'bind another']),
    ...['starting', 'restoring', 'resizing'].map((state) => [state, 503, 'Repeat the call']),
  ])('a sandbox that is %s gives %d, "%s"', async (state, status, advice) => {
    daytona.state = state as string;
    const problem = await read({}).catch((error) => error);
    expect(problem).toMatchObject({ status, detail: expect.stringContaining(advice as string) });
    expect(/repeat/i.test(problem.detail)).toBe(status === 503);
    expect(daytona.commands).toEqual([]);
  });

  test('an admin sees no key', async () => {
    const described = workspaces.describe(await workspaces.admit(daytona.bind(root)));
    expect(described).toMatchObject({ type: 'daytona', root, sandboxId: 'box' });
    expect(JSON.stringify(described)).not.toContain(DAYTONA_KEY);
  });

  test('a lost answer to publishing is unknown; commands are timed and hold no content', async () => {
    folderIn(root, 'folder');
    const binding = await workspaces.admit(daytona.bind(root));
    const loseAnswers = async () => (daytona.losesAnswers = true);
    expect(await workspaces.install(binding, 'folder/to', Buffer.from('private'), loseAnswers)).toBe(
      'unknown',
    );
    expect(tree(root)).toEqual({ folder: { to: 'private' } });
    expect(daytona.uploads.map((path) => dirname(path))).toEqual([root]);
    expect(daytona.commands.map(({ timeout }) => timeout)).toEqual([30, 30, 30, 30]);
    expect(new Set(daytona.commands.flatMap(({ command }) => Object.keys(requestIn(command))))).toEqual(
      new Set(['step', 'root', 'folders', 'name', 'target', 'byteSize', 'sha256', 'upload']),
    );
  });
});
