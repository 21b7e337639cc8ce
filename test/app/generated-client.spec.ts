import { execFile } from 'node:child_process';
import { copyFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { ADMIN_TOKEN, send, temporaryFolder } from '../support/index.js';
import { useService, writesAt } from '../support/service.js';

const service = useService();

test('a client that openapi-typescript generates from /openapi.json compiles strictly, and works', async () => {
  const { url } = service.hatchway;
  const cwd = temporaryFolder();
  const node = (...args: string[]) =>
    promisify(execFile)(process.execPath, args, { cwd }).catch(({ stdout, stderr }) => {
      throw new Error(stdout + stderr);
    });
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'));
  writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
  writeFileSync(join(cwd, 'openapi.json'), (await send(`${url}/openapi.json`, undefined, 'GET')).text);
  copyFileSync('test/app/generated-client/program.ts', join(cwd, 'program.ts'));

  await node('node_modules/.bin/openapi-typescript', 'openapi.json', '--output', 'hatchway.ts');
  await node('node_modules/.bin/tsc', ...'--strict --skipLibCheck --module nodenext program.ts'.split(' '));
  const { stdout } = await node('program.js', url, ADMIN_TOKEN);

  expect(JSON.parse(stdout)).toEqual({ status: 200, callIds: ['call-1'], isPaused: true });
  expect(writesAt(service.host)).toHaveLength(1);
}, 120_000);
