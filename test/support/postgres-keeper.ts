// Keeps an embedded PostgreSQL until the parent process lets go, then removes the folder that it was given.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { EmbeddedPostgres } from '../../src/platform/embedded-postgres/embedded-postgres.js';

const folder = process.argv[2];
const server = await EmbeddedPostgres.use(join(folder, 'shared'));
process.send!(server.url);

process.once('disconnect', async () => {
  server.release();
  const pidFile = join(folder, 'shared/postgres/server/data/postmaster.pid');
  for (let waited = 0; waited < 30_000 && existsSync(pidFile); waited += 50) await delay(50);
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});
