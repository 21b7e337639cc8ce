import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { DEFAULT_LIMITS, GIB } from './limits.js';
import type { PolicySettings, Settings } from './settings.js';
import { StartError } from './start-error.js';

export type Environment = Readonly<Record<string, string | undefined>>;

const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];

export function readListen(env: Environment): Settings['listen'] {
  const port = env.PORT?.trim() || '3000';
  if (!/^\d+$/.test(port) || Number(port) > 65535) {
    throw new StartError('PORT is not a port. Set it to a number from 0 to 65535.');
  }
  return { host: env.HOST || '127.0.0.1', port: Number(port) };
}

export function readDataDir(env: Environment): string {
  if (env.HATCHWAY_DATA_DIR) return resolve(env.HATCHWAY_DATA_DIR);
  if (process.getuid?.() === 0) return '/var/lib/hatchway';
  const paths = envPaths('hatchway', { suffix: '' });
  // env-paths calls the XDG state folder `log`.
  return process.platform === 'linux' ? paths.log : paths.data;
}

export function readDatabaseUrl(env: Environment): string | undefined {
  const url = env.DATABASE_URL?.trim();
  if (url && !/^postgres(ql)?:\/\//.test(url)) {
    throw new StartError(
      'DATABASE_URL is not a PostgreSQL address. Write it as postgres://user:password@host/name.',
    );
  }
  return url || undefined;
}

export function readLogLevel(env: Environment): string {
  const level = env.HATCHWAY_LOG_LEVEL?.toLowerCase() || 'info';
  if (LOG_LEVELS.includes(level)) return level;
  throw new StartError(`HATCHWAY_LOG_LEVEL is not a level. Use one of: ${LOG_LEVELS.join(', ')}.`);
}

export function readPolicy(env: Environment, warnings: string[]): PolicySettings {
  const { PAPERCLIP_RUNNER_API_TOOLS_ENABLED: flag = 'true', PAPERCLIP_RUNNER_API_TOOLS_COMPANY_IDS: ids } =
    env;
  if (flag !== 'true' && flag !== 'false') {
    warnings.push(
      'PAPERCLIP_RUNNER_API_TOOLS_ENABLED is neither "true" nor "false", so the API tools are off.',
    );
  }
  return {
    apiToolsEnabled: flag === 'true',
    companyIds: ids
      ?.split(',')
      .map((id) => id.trim())
      .filter((id) => id !== ''),
  };
}

export function readByteLimits(
  env: Environment,
  warnings: string[],
): Pick<Settings['limits'], 'companyCaptureBytes' | 'attachmentBytes'> {
  function bytes(variable: string, minimum: number, fallback: number): number {
    const given = env[variable];
    if (given === undefined) return fallback;
    const value = /^\d+$/.test(given.trim()) ? Number(given) : NaN;
    if (Number.isSafeInteger(value) && value >= minimum) return value;
    warnings.push(`${variable} is not a whole number of at least ${minimum}, so ${fallback} is used.`);
    return fallback;
  }

  return {
    companyCaptureBytes: bytes(
      'PAPERCLIP_RUNNER_API_COMPANY_CAPTURE_MAX_BYTES',
      GIB,
      DEFAULT_LIMITS.companyCaptureBytes,
    ),
    attachmentBytes: bytes('PAPERCLIP_ATTACHMENT_MAX_BYTES', 1, DEFAULT_LIMITS.attachmentBytes),
  };
}
