import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { CostLedger } from '../../src/image-gen/costs/cost-ledger.js';
import { WorkspaceFault } from '../../src/workspaces/index.js';
import { LocalWorkspace } from '../../src/workspaces/local/local-workspace.js';
import { dumpDatabase } from '../support/index.js';
import { tree } from '../workspaces/fixtures.js';
import { afterNext, changeAgent, LOSSES_OF_AUTHORITY, toolsOf } from '../artifact-install/installs.js';
import { ARGS, type Artist, KEY, startStudio, type Studio, TOOL } from './studio.js';

let studio: Studio;
let artist: Artist;

beforeAll(async () => (studio = await startStudio()));
beforeEach(async () => (artist = await studio.admitArtist()));
afterEach(() => jest.restoreAllMocks());
afterAll(() => studio.close());

async function expectRefusal(args: object, code: string) {
  const before = tree(artist.root);
  expect((await artist.runner.call(TOOL, args)).body).toMatchObject({ code, outcome: 'not_sent' });
  expect([studio.openAi.requests, await artist.costs(), tree(artist.root)]).toEqual([[], [], before]);
}

describe('offering', () => {
  const definition = async () => (await toolsOf(artist.runner)).find(({ name }) => name === TOOL);

  test.each([
    [{ binding: { workMode: 'ask' } }, 'work_mode_denied'],
    [{ binding: { workMode: 'planning' } }, 'work_mode_denied'],
    [{ binding: { workMode: 'skill_test' } }, 'tool_unavailable'],
    [{ binding: { kind: 'review' } }, 'tool_unavailable'],
    [{ binding: { kind: 'plugin' } }, 'tool_unavailable'],
    [{ binding: { provider: 'claude' } }, 'tool_unavailable'],
    [{ binding: { provider: null } }, 'tool_unavailable'],
    [{ binding: { workspace: null } }, 'tool_unavailable'],
    [{ binding: { connectionId: null } }, 'tool_unavailable'],
    [{ binding: { connectionId: 'unknown' } }, 'tool_unavailable'],
    [{ binding: { companyId: 'not-the-owner' } }, 'tool_unavailable'],
    [{ connection: { provider: 'anthropic' } }, 'tool_unavailable'],
    [{ connection: { method: 'oauth' } }, 'tool_unavailable'],
    [{ connection: { customRouting: true } }, 'tool_unavailable'],
  ])('with %j it is neither listed nor callable', async (difference, code) => {
    artist = await studio.admitArtist(difference);
    expect(await definition()).toBeUndefined();
    await expectRefusal(ARGS, code);
  });

  test.each([
    {},
    { binding: { apiTools: false } },
    { binding: { responsibleUserId: null }, connection: { grant: { audience: ['*'], agentIds: ['*'] } } },
  ])('with %j it is listed, in a short definition, and works', async (difference) => {
    artist = await studio.admitArtist(difference);
    expect(Buffer.byteLength(JSON.stringify(await definition()))).toBeLessThanOrEqual(900);
    expect(await artist.runner.result(TOOL, ARGS)).toMatchObject({ ok: true });
  });
});

describe('the checks before spending', () => {
  const grant = (changes: object) => () => artist.changeConnection('PATCH', '', { grant: changes });
  const CHANGES: typeof LOSSES_OF_AUTHORITY = [
    ...LOSSES_OF_AUTHORITY,
    [
      'stripped of issue:mutate',
      (...both) => changeAgent(...both, { permissions: ['other'] }),
      'permission_denied',
    ],
    ['left with a revoked grant', () => artist.changeConnection('DELETE', '/grant'), 'grant_revoked'],
    ['dropped from the audience', grant({ audience: ['grace'] }), 'grant_audience_denied'],
    ['left without an installation', grant({ agentIds: [] }), 'grant_not_installed'],
    [
      'routed elsewhere',
      () => artist.changeConnection('PATCH', '', { customRouting: true }),
      'tool_unavailable',
    ],
    ['left without its connection', () => artist.changeConnection('DELETE', ''), 'tool_unavailable'],
  ];

  test.each(CHANGES)('a run %s before the call spends nothing', async (_name, change, code) => {
    await change(studio.hatchway, artist.runner);
    await expectRefusal(ARGS, code);
  });

  test.each(CHANGES)('a run %s once the cost is booked spends nothing', async (_name, change, code) => {
    afterNext(studio.hatchway.app.get(CostLedger), 'book', () => change(studio.hatchway, artist.runner));
    await expectRefusal(ARGS, code);
    expect((await artist.audit()).at(-1)).toMatchObject({ outcome: 'not_sent', code });
  });

  test('a run that acts for nobody is in no named audience', async () => {
    artist = await studio.admitArtist({ binding: { responsibleUserId: null } });
    await expectRefusal(ARGS, 'grant_audience_denied');
  });

  test('the key is read after the last wait', async () => {
    afterNext(studio.hatchway.app.get(CostLedger), 'book', () =>
      artist.changeConnection('PATCH', '', { key: 'sk-new' }),
    );
    await artist.runner.result(TOOL, ARGS);
    expect(studio.openAi.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer sk-new']);
  });

  test.each([
    [{ prompt: ' \n' }, 'invalid_arguments'],
    [{ prompt: 'x'.repeat(32_001) }, 'invalid_arguments'],
    [{ size: '1000x1000' }, 'invalid_arguments'],
    [{ size: '640x1008' }, 'invalid_arguments'],
    [{ size: '3840x2176' }, 'invalid_arguments'],
    [{ size: '1552x512' }, 'invalid_arguments'],
    [{ size: '3856x1296' }, 'invalid_arguments'],
    [{ size: '1296x3856' }, 'invalid_arguments'],
    [{ size: 'large' }, 'invalid_arguments'],
    [{ quality: 'hd' }, 'invalid_arguments'],
    [{ model: 'dall-e-2' }, 'invalid_arguments'],
    [{ name: '../art.png' }, 'path_denied'],
    [{ name: 'folder/art.png' }, 'path_denied'],
    [{ name: 'link.png' }, 'path_denied'],
    [{ name: 'я'.repeat(127) }, 'path_denied'],
    [{ name: 'taken' }, 'destination_conflict'],
  ])('bad arguments spend nothing (%#)', async (change, code) => {
    fs.writeFileSync(join(artist.root, 'taken.png'), 'mine');
    fs.symlinkSync('absent', join(artist.root, 'link.png'));
    await expectRefusal({ ...ARGS, ...change }, code);
  });

  test('a workspace that takes no file is refused before paying', async () => {
    jest.spyOn(LocalWorkspace.prototype, 'stage').mockRejectedValue(WorkspaceFault.from('ENOSPC'));
    await expectRefusal(ARGS, 'workspace_full');
  });

  test('a workspace that is gone is refused before paying', async () => {
    fs.rmdirSync(artist.root);
    expect((await artist.runner.call(TOOL, ARGS)).body.code).toBe('workspace_unusable');
    expect(studio.openAi.requests).toEqual([]);
  });
});

describe('connections', () => {
  const VALID = { provider: 'OpenAI', method: 'api_key', key: ` ${KEY}\r\n` };
  let admin: (method: string, path?: string, body?: object) => ReturnType<Studio['hatchway']['admin']>;

  beforeEach(() => {
    const base = `/admin/v1/companies/${randomUUID()}/connections`;
    admin = (method, path = '', body) => studio.hatchway.admin(method, base + path, body);
  });

  test('are kept, changed, listed and deleted, and never show the key', async () => {
    const replies = [
      await admin('POST', '', { ...VALID, id: 'main' }),
      await admin('PUT', '/main/grant', { audience: ['ada'], agentIds: ['one'] }),
      await admin('PATCH', '/main', { name: 'Main', grant: { agentIds: ['two'] } }),
      await admin('DELETE', '/main/grant'),
      await admin('GET', '?provider=openai'),
    ];
    expect(replies.map(({ status }) => status)).toEqual([201, 200, 200, 200, 200]);
    expect(replies[4].body.items).toMatchObject([
      {
        id: 'main',
        name: 'Main',
        hasKey: true,
        grant: { audience: ['ada'], agentIds: ['two'], revoked: true },
      },
    ]);
    expect(replies.map(({ text }) => text) + (await dumpDatabase(studio.hatchway.databaseUrl))).not.toContain(
      KEY,
    );
    expect((await admin('POST', '', { ...VALID, id: 'main' })).body.code).toBe('connection_conflict');
    expect((await admin('DELETE', '/main')).status).toBe(204);
    expect((await admin('GET', '/main')).body.code).toBe('connection_not_found');
  });

  test.each([
    { key: null },
    { key: `${KEY} x` },
    { key: `${KEY}\nx: y` },
    { key: ' ' },
    { apiKey: 'sk-other' },
    { baseUrl: 'http://127.0.0.1' },
  ])('%j is refused without quoting the key', async (change) => {
    const { status, text } = await admin('POST', '', { ...VALID, ...change });
    expect([status, text.includes(KEY), (await admin('GET')).body.items]).toEqual([400, false, []]);
  });

  test.each(['GET', 'PATCH', 'DELETE'])("%s does not reach another company's connection", async (method) => {
    const { id } = (await artist.changeConnection('GET', '')).body;
    expect((await admin(method, `/${id}`, method === 'PATCH' ? { key: 'sk-x' } : undefined)).status).toBe(
      404,
    );
  });
});
