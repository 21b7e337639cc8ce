import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildRelease, unpackRelease } from '../release/checkout.js';
import { LIMITS } from './plan.js';

/** Builds the release's server. No setting reaches its two database time-outs, so they are shortened in its source. */
export async function buildReleasedServer(): Promise<string> {
  const folder = await unpackRelease();
  const file = join(folder, 'config/data-source.ts');
  const source = readFileSync(file, 'utf8')
    .replace('connectTimeoutMS: 10_000', `connectTimeoutMS: ${LIMITS.databaseConnectMs}`)
    .replace('query_timeout: 30_000', `query_timeout: ${LIMITS.databaseQueryMs}`);
  writeFileSync(file, source);
  return (await buildRelease(folder))('test/support/serve.ts');
}
