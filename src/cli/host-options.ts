import { type Command, Option } from 'commander';
import {
  type Limits,
  resolveCatalogSettings,
  settingsFromFile,
  type SettingsInput,
  StartError,
} from '../../config/index.js';
import { type Host, withAdapters } from '../hosts/index.js';
import { PaperclipDescription } from '../paperclip/index.js';

export interface HostOptions {
  config?: string;
  openapi?: string;
  baseUrl?: string;
  tokenEnv?: string;
}

/** The flags that say which hosts a command works with. */
export function addHostOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--config <file>', 'settings file (default: $HATCHWAY_CONFIG)').conflicts([
        'openapi',
        'baseUrl',
        'tokenEnv',
      ]),
    )
    .option('--openapi <file-or-url>', 'OpenAPI document of one host, instead of a settings file')
    .option('--base-url <url>', "that host's address (default: the document's first server)")
    .option('--token-env <name>', "environment variable that holds that host's bearer token");
}

/** Gives nothing when neither a flag nor the environment names any settings. */
export function findSettings({ config, openapi, baseUrl, tokenEnv }: HostOptions): SettingsInput | undefined {
  if (openapi !== undefined) {
    const auth = tokenEnv === undefined ? undefined : { type: 'bearer', tokenEnv };
    return {
      values: { hosts: [{ name: 'api', openapi, baseUrl, auth }] },
      source: 'command line',
      directory: '.',
    };
  }
  if (baseUrl !== undefined || tokenEnv !== undefined) {
    throw new StartError(
      '--base-url and --token-env describe the host of --openapi. Add --openapi FILE_OR_URL.',
    );
  }
  const file = config ?? process.env.HATCHWAY_CONFIG;
  return file ? settingsFromFile(file) : undefined;
}

export function requireSettings(options: HostOptions): SettingsInput {
  const input = findSettings(options);
  if (input) return input;
  throw new StartError(
    'No host is configured. Pass --config FILE or --openapi FILE_OR_URL, or try "hatchway demo".',
  );
}

/** The hosts without their secrets, for commands that only read documents. */
export function loadHosts(options: HostOptions): { source: string; hosts: Host[]; limits: Limits } {
  const settings = resolveCatalogSettings(requireSettings(options));
  return { ...settings, hosts: withAdapters(settings, [new PaperclipDescription()]) };
}
