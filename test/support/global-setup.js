import { chmodSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { built, transpile } from './transpile.js';

/**
 * Starts one real PostgreSQL for the whole test run, in a process that ends when this one does.
 * No test loses power, so only benchmarks ask it to wait for the disk.
 */
export default async function setUp({ fsync = 'off' } = {}) {
  await transpile();
  const folder = mkdtempSync(join(tmpdir(), 'hatchway-test-'));
  chmodSync(folder, 0o711);
  const keeper = fork(built('test/support/postgres-keeper.ts'), [folder, fsync], { execArgv: [] });
  const [url] = await Promise.race([once(keeper, 'message'), once(keeper, 'exit')]);
  if (typeof url !== 'string') throw new Error('The PostgreSQL for the tests did not start.');
  process.env.TEST_POSTGRES_URL = url;
  process.env.TEST_FOLDER = folder;
  globalThis.postgresKeeper = keeper;
}
