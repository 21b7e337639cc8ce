import { type Hatchway, startCli } from '../support/index.js';

/** Runs `hatchway` on a service's database. */
export function command({ databaseUrl, dataDir, settings }: Hatchway, args: string[], env = {}) {
  const secretKey = settings.secretKey.toString('hex');
  const own = { DATABASE_URL: databaseUrl, HATCHWAY_DATA_DIR: dataDir, HATCHWAY_SECRET_KEY: secretKey };
  return startCli(args, { env: { ...own, ...env } }).exited;
}

export const cellsOf = (table: string) =>
  table
    .trim()
    .split('\n')
    .map((line) => line.split(/ {2,}/));
