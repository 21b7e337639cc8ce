import { dirname, resolve } from 'node:path';
import {
  type Environment,
  readByteLimits,
  readDatabaseUrl,
  readDataDir,
  readListen,
  readLogLevel,
  readPolicy,
} from './environment.js';
import { withClientSecrets } from './host-auth.js';
import { HostSecrets } from './host-secrets.js';
import { resolveHosts } from './host-settings.js';
import { DEFAULT_LIMITS, type Limits } from './limits.js';
import { readSecrets } from './secrets.js';
import { checkSettings, readSettingsFile } from './settings-file.js';
import type { SettingsFile } from './settings-schema.js';
import type { APPROVED_KINDS, Settings } from './settings.js';

/** Settings in the shape of the settings file, not yet checked, and where they came from. */
export interface SettingsInput {
  values: unknown;
  /** Named in messages. */
  source: string;
  /** Relative paths start here. */
  directory: string;
  /** Added to the `approve` of every host. */
  approve?: (typeof APPROVED_KINDS)[number];
}

export function settingsFromFile(file: string): SettingsInput {
  return { values: readSettingsFile(file), source: file, directory: dirname(resolve(file)) };
}

/** Everything that the service runs on. Throws a `StartError` for the first setting that is wrong. */
export function resolveSettings(
  input: SettingsInput,
  env: Environment,
  defaults: Limits = DEFAULT_LIMITS,
): Settings {
  const { source, directory } = input;
  const file = checkSettings(input.values, source);
  const warnings: string[] = [];
  const dataDir = readDataDir(env);
  const databaseUrl = readDatabaseUrl(env);
  const { storage, identity } = file;
  const identitySecrets = new HostSecrets(`${source}: identity`, env, false);
  return {
    source,
    listen: readListen(env),
    publicUrl: file.publicUrl?.replace(/\/+$/, ''),
    identity: identity && withClientSecrets(identity, (key, variable) => identitySecrets.read(key, variable)),
    dataDir,
    databaseUrl,
    logLevel: readLogLevel(env),
    hosts: resolveHosts(hostsOf(file, input), { source, directory, env, warnings }),
    storage:
      storage.type === 'local' && storage.directory
        ? { ...storage, directory: resolve(directory, storage.directory) }
        : storage,
    workspaces: { localRoots: file.workspaces.localRoots.map((root) => resolve(directory, root)) },
    mcp: file.mcp,
    scripts: file.scripts,
    retention: file.retention,
    policy: readPolicy(env, warnings),
    limits: { ...limitsOf(file, defaults), ...readByteLimits(env, warnings) },
    warnings,
    ...readSecrets(env, dataDir, databaseUrl === undefined),
  };
}

/** The part that reading the catalog needs. It insists on no secret and touches no data folder. */
export function resolveCatalogSettings(
  input: SettingsInput,
  env: Environment = {},
): Pick<Settings, 'source' | 'hosts' | 'limits' | 'warnings'> {
  const file = checkSettings(input.values, input.source);
  const warnings: string[] = [];
  return {
    source: input.source,
    hosts: resolveHosts(hostsOf(file, input), { ...input, env, warnings, secretsOptional: true }),
    limits: limitsOf(file, DEFAULT_LIMITS),
    warnings,
  };
}

function hostsOf({ hosts }: SettingsFile, { approve }: SettingsInput): SettingsFile['hosts'] {
  return approve ? hosts.map((host) => ({ ...host, approve: [...(host.approve ?? []), approve] })) : hosts;
}

function limitsOf(file: SettingsFile, defaults: Limits): Limits {
  const given = Object.entries(file.limits).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(given) };
}
