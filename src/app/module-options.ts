import type { FactoryProvider, ModuleMetadata } from '@nestjs/common';
import {
  type Environment,
  type HostSettings,
  type Limits,
  resolveSettings,
  type Settings,
  settingsFromFile,
  StartError,
  type StorageSettings,
} from '../../config/index.js';
import type { HostFile } from '../../config/settings-schema.js';

/** One entry of `hosts` in the settings file. `openapi` may also be a function that gives the document. */
export type HostOptions = Pick<HostFile, 'name'> & Partial<HostFile>;

/** The application as a host. Without `openapi`, its document comes from `HatchwayModule.useDocument()`. */
export interface OwnHostOptions extends Omit<Partial<HostFile>, 'baseUrl'> {
  /** Paths that are left out of the document on purpose, each with all that is below it. */
  undocumented?: string[];
}

/** The keys of the settings file, and three more. Relative paths start at the working directory. */
export interface HatchwayOptions {
  hosts?: HostOptions[];
  storage?: StorageSettings;
  workspaces?: { localRoots: string[] };
  mcp?: { allowedOrigins: string[] };
  limits?: Partial<
    Pick<Limits, 'requestsPerMinute' | 'receiptsPerRun' | 'inlineBytes' | 'smallCaptureBytes'>
  >;
  /** A settings file, in place of the keys above. With neither, `HATCHWAY_CONFIG` may name one. */
  config?: string;
  /** Makes this application a host, by default named `app`. */
  self?: OwnHostOptions;
  /** Laid over `process.env` for Hatchway alone; `undefined` hides a variable. */
  env?: Environment;
}

export interface MountOptions {
  /** Puts all of Hatchway's routes below this path, where they cannot clash with the application's. */
  routePrefix?: string;
}

export interface HatchwayAsyncOptions
  extends
    MountOptions,
    Pick<ModuleMetadata, 'imports'>,
    Pick<FactoryProvider<HatchwayOptions>, 'useFactory' | 'inject'> {}

export const OPTIONS = Symbol('hatchway options');

const SOURCE = 'HatchwayModule';

/** Checks the options as a settings file is checked. The application's own host is not yet among the hosts. */
export function resolveOptions(options: HatchwayOptions): { settings: Settings; ownHost?: HostSettings } {
  const { config, self, env: overrides, ...values } = options;
  // The application does the listening, and its PORT may be anything.
  const env: Environment = { ...process.env, ...overrides, PORT: '' };
  const [inlineKey] = Object.entries(values).find(([, value]) => value !== undefined) ?? [];
  if (config && inlineKey) {
    throw new StartError(
      `${SOURCE}: has both "config" and "${inlineKey}". Move "${inlineKey}" into that file.`,
    );
  }
  const file = inlineKey ? undefined : (config ?? env.HATCHWAY_CONFIG);
  const settings = resolveSettings(
    file ? settingsFromFile(file) : { values, source: SOURCE, directory: '.' },
    env,
  );
  if (!self) return { settings };

  const { name = 'app', undocumented: _undocumented, ...host } = self;
  if (settings.hosts.some((other) => other.name === name)) {
    throw new StartError(`${SOURCE}: self.name "${name}" is used twice. Give each host its own name.`);
  }
  const input = { values: { hosts: [{ name, ...host }] }, source: `${SOURCE}: self`, directory: '.' };
  return { settings, ownHost: resolveSettings(input, env).hosts[0] };
}
