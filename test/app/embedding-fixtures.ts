import type { LoggerService } from '@nestjs/common';
import { ADMIN_TOKEN, createDatabase, temporaryFolder } from '../support/index.js';

/** What Hatchway needs from the environment, with a database of its own. */
export async function hatchwayEnv() {
  return {
    DATABASE_URL: await createDatabase(),
    HATCHWAY_DATA_DIR: temporaryFolder(),
    HATCHWAY_ADMIN_TOKEN: ADMIN_TOKEN,
    HATCHWAY_SECRET_KEY: '5e'.repeat(32),
  };
}

export function keepingWarnings(): LoggerService & { warnings: string[] } {
  const warnings: string[] = [];
  return { warnings, warn: (message) => warnings.push(message), log() {}, error() {} };
}
