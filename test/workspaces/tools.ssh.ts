import * as fs from 'node:fs';
import { join } from 'node:path';
import { Workspaces } from '../../src/workspaces/index.js';
import { PNG } from '../image-gen/openai-stand-in.js';
import { ARGS, KEY, startStudio, type Studio, TOOL } from '../image-gen/studio.js';
import { dumpDatabase } from '../support/index.js';
import { DAYTONA_KEY, type DaytonaStandIn, startDaytona } from './daytona-stand-in.js';
import { scratchFolder, tree } from './fixtures.js';
import { addAsset, LOSSES_OF_AUTHORITY } from '../artifact-install/installs.js';
import { describeRoundTrip } from './round-trip.js';
import { requestIn, type Sshd, startSshd } from './sshd.js';

let sshd: Sshd, daytona: DaytonaStandIn, studio: Studio;

beforeAll(
  async () => ([sshd, daytona, studio] = await Promise.all([startSshd(), startDaytona(), startStudio()])),
);
afterAll(() => Promise.all([sshd.close(), daytona.close(), studio.close()]));

const REMOTES = {
  ssh: {
    bind: (root: string) => sshd.bind(root),
    commands: () => sshd.commands(),
    loseAnswers: (loses: boolean) => sshd.around(loses ? 'RUN > /dev/null' : 'RUN'),
    credential: () => sshd.text('user').split('\n')[2],
  },
  daytona: {
    bind: (root: string) => daytona.bind(root),
    commands: () => daytona.commands.map(({ command }) => command),
    loseAnswers: (loses: boolean) => (daytona.losesAnswers = loses),
    credential: () => DAYTONA_KEY,
  },
};

function afterStaging(interfere: () => unknown) {
  const workspaces = studio.hatchway.app.get(Workspaces);
  jest.spyOn(workspaces, 'install').mockImplementationOnce((binding, path, bytes, beforePublish) =>
    workspaces.install(binding, path, bytes, async () => {
      await interfere();
      await beforePublish();
    }),
  );
}

describeRoundTrip({ ssh: REMOTES.ssh.bind, daytona: REMOTES.daytona.bind });

describe.each(Object.entries(REMOTES))('over %s', (_type, remote) => {
  let root: string;
  const admit = async () => (await studio.admitArtist({ binding: { workspace: remote.bind(root) } })).runner;
  const installArgs = async () => ({ ...(await addAsset(studio.hatchway, 'content')), destination: 'to' });

  beforeEach(() => (root = scratchFolder(studio.roots)));
  afterEach(() => remote.loseAnswers(false));

  test('after a lost acknowledgement the same call only inspects', async () => {
    const [runner, args] = [await admit(), await installArgs()];
    afterStaging(() => remote.loseAnswers(true));
    expect(await runner.result('download_artifact', args, 'one')).toMatchObject({ outcome: 'unknown' });

    remote.loseAnswers(false);
    const before = remote.commands().length;
    expect(await runner.result('download_artifact', args, 'one')).toMatchObject({ ok: true });
    const steps = remote
      .commands()
      .slice(before)
      .map((command) => requestIn(command).step);
    expect([steps, tree(root)]).toEqual([['inspect'], { to: 'content' }]);
  });

  test.each(LOSSES_OF_AUTHORITY)(
    'a run %s between staging and publishing publishes nothing',
    async (_name, lose, code) => {
      const runner = await admit();
      afterStaging(() => lose(studio.hatchway, runner));
      expect([(await runner.call('download_artifact', await installArgs())).body.code, tree(root)]).toEqual([
        code,
        {},
      ]);
    },
  );

  test('an image is saved, and no command or column holds a credential', async () => {
    const runner = await admit();
    expect(await runner.result(TOOL, ARGS)).toMatchObject({ ok: true });
    expect([fs.readdirSync(root), fs.readFileSync(join(root, 'art.png'))]).toEqual([['art.png'], PNG]);

    const shown = await studio.hatchway.admin('GET', `/admin/v1/runs/${runner.runId}`);
    const commands = remote.commands().map((command) => command + JSON.stringify(requestIn(command)));
    const traces = commands + shown.text + (await dumpDatabase(studio.hatchway.databaseUrl));
    for (const secret of [KEY, remote.credential()]) expect(traces).not.toContain(secret);
  });
});
