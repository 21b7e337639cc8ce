import { open, readFile, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { keptSecret, parseSecretKey, type Settings } from '../../config/index.js';

type Keys = Required<Pick<Settings, 'secretKey' | 'previousSecretKey'>>;

/**
 * Puts a new secret key into `file`. The key is on disk, beside the old one, before `rewrap` makes the database
 * depend on it, so a crash at any point loses nothing, and the next attempt finishes with the same key.
 */
export async function replaceKeyFile(file: string, rewrap: (keys: Keys) => Promise<void>): Promise<void> {
  const unlock = await lock(file, { retries: { retries: 300, factor: 1, minTimeout: 100 } });
  try {
    const next = `${file}.new`;
    const previousSecretKey = parseSecretKey((await readFile(file, 'utf8')).trim(), file);
    const secretKey = parseSecretKey(keptSecret(next), next);
    await flushFolderOf(next);
    await rewrap({ secretKey, previousSecretKey });
    await rename(next, file);
    await flushFolderOf(file);
  } finally {
    await unlock();
  }
}

async function flushFolderOf(file: string): Promise<void> {
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
}
