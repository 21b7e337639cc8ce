import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment } from './environment.js';
import type { Settings } from './settings.js';
import { StartError } from './start-error.js';

type Secrets = Pick<Settings, 'adminToken' | 'secretKey' | 'previousSecretKey'>;

/** Reads Hatchway's own secrets. Beside the embedded database, missing ones are made and kept in the data folder. */
export function readSecrets(env: Environment, dataDir: string, isEmbedded: boolean): Secrets {
  function read(variable: string, file: string): [value: string, source: string] {
    const given = env[variable]?.trim();
    if (given) return [given, variable];
    if (isEmbedded) return [keptSecret(join(dataDir, file)), join(dataDir, file)];
    throw new StartError(`${variable} must be set when DATABASE_URL is. Make one with: openssl rand -hex 32`);
  }

  const [adminToken, tokenSource] = read('HATCHWAY_ADMIN_TOKEN', 'admin-token');
  if (!/^[\x21-\x7e]+$/.test(adminToken)) {
    throw new StartError(
      `${tokenSource} cannot be sent as a Bearer token. Use ASCII characters and no spaces.`,
    );
  }
  const previous = env.HATCHWAY_PREVIOUS_SECRET_KEY?.trim();
  return {
    adminToken,
    secretKey: parseSecretKey(...read('HATCHWAY_SECRET_KEY', 'secret-key')),
    previousSecretKey: previous ? parseSecretKey(previous, 'HATCHWAY_PREVIOUS_SECRET_KEY') : undefined,
  };
}

export function parseSecretKey(text: string, source: string): Buffer {
  if (/^[0-9a-f]{64}$/i.test(text)) return Buffer.from(text, 'hex');
  if (/^[\w+/-]{43}=?$/.test(text)) return Buffer.from(text, 'base64');
  throw new StartError(`${source} must be 32 bytes as hex or base64. Make one with: openssl rand -hex 32`);
}

/** The random secret kept in `file`, made on first use. Processes that race get the same one. */
export function keptSecret(file: string): string {
  try {
    if (!existsSync(file)) createOnce(file, `${randomBytes(32).toString('hex')}\n`);
    return readFileSync(file, 'utf8').trim();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new StartError(
      `${file} cannot be kept (${code}). Set HATCHWAY_DATA_DIR to a folder that you can write.`,
    );
  }
}

function createOnce(file: string, content: string): void {
  // Folders above keep the usual mode: as root, PostgreSQL's user has to pass through them.
  mkdirSync(dirname(dirname(file)), { recursive: true });
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomBytes(6).toString('hex')}`;
  writeFileSync(draft, content, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
}
