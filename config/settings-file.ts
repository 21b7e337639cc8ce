import { readFileSync, statSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { MIB } from './limits.js';
import { type SettingsFile, settingsSchema } from './settings-schema.js';
import { StartError } from './start-error.js';
import { yamlFault } from './yaml-fault.js';

const MAX_FILE_BYTES = MIB;
const MAX_VALUES = 200_000;

/** Reads a YAML or JSON settings file, not yet checked. */
export function readSettingsFile(file: string): unknown {
  const documents = parseYaml(file, readText(file)).filter((document) => document !== null);
  if (documents.length > 1) throw new StartError(`${file}: holds several YAML documents. Keep one.`);
  assertSmallWhenExpanded(file, documents);
  return documents[0] ?? {};
}

/** Checks settings from `source`, and names the first key that is wrong. Values are never repeated. */
export function checkSettings(input: unknown, source: string): SettingsFile {
  const { data, error } = settingsSchema.safeParse(input);
  if (data) return data;
  // A misspelt key also shows up as a missing one, and is the more useful of the two.
  const { path, message } =
    error.issues.find((issue) => issue.message.includes('unknown')) ?? error.issues[0]!;
  const key = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`)).join('');
  throw new StartError(`${source}: ${key.slice(1) || 'the top level'} ${message}.`);
}

function readText(file: string): string {
  let bytes: Buffer | undefined;
  try {
    if (statSync(file).size <= MAX_FILE_BYTES) bytes = readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new StartError(`${file}: cannot be read (${code}). Check the path in --config or HATCHWAY_CONFIG.`);
  }
  if (!bytes)
    throw new StartError(`${file}: is over 1 MiB. Is it an OpenAPI document? Pass that with --openapi.`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new StartError(`${file}: is not UTF-8 text. Save it as UTF-8.`);
  }
}

function parseYaml(file: string, text: string): unknown[] {
  try {
    return loadAll(text);
  } catch (error) {
    throw yamlFault(file, text, error);
  }
}

function assertSmallWhenExpanded(file: string, documents: unknown[]): void {
  const pending = [...documents];
  for (let count = 0; pending.length > 0; count++) {
    if (count + pending.length > MAX_VALUES) {
      throw new StartError(
        `${file}: has over ${MAX_VALUES} values once its aliases are expanded. Use fewer.`,
      );
    }
    const value = pending.pop();
    if (typeof value === 'object' && value !== null)
      for (const child of Object.values(value)) pending.push(child);
  }
}
