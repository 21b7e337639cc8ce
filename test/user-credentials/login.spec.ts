import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { localUserId } from '../../src/user-credentials/index.js';
import { ADMIN_TOKEN, built, temporaryFolder } from '../support/index.js';
import { LIST, refusal, useService } from '../support/service.js';

const hosts = () => [{ ...service.host.settings, auth: { type: 'user-token', scheme: 'Token' } }];
const service = useService(() => ({ hosts: hosts() }));

function login(args: string[], input = '') {
  const { databaseUrl, dataDir, settings } = service.hatchway;
  const file = join(temporaryFolder(), 'hatchway.json');
  writeFileSync(file, JSON.stringify({ hosts: hosts() }));
  const env = {
    DATABASE_URL: databaseUrl,
    HATCHWAY_CONFIG: file,
    HATCHWAY_DATA_DIR: dataDir,
    HATCHWAY_ADMIN_TOKEN: ADMIN_TOKEN,
    HATCHWAY_SECRET_KEY: settings.secretKey.toString('hex'),
  };
  const running = promisify(execFile)(process.execPath, [built('src/cli/main.ts'), 'login', ...args], {
    env,
  });
  running.child.stdin!.end(input);
  return running;
}

test('hatchway login stores a token from standard input, as an editor saved it, and removes it', async () => {
  const runner = await service.hatchway.admit({ companyId: 'local', responsibleUserId: localUserId() });
  expect((await login(['api'], '\uFEFF\r\nmy-own-token\r\n')).stdout).toContain('Connected');
  await runner.call('call_api', LIST);
  expect(service.host.requests.map(({ headers }) => headers.authorization)).toEqual(['Token my-own-token']);

  await login(['api', '--remove']);
  expect(refusal(await runner.call('call_api', LIST))).toBe('403 connection_required');
}, 120_000);
