import { isJsonObject, type JsonObject } from '../platform/index.js';

export function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** These fields of an object; `null` for anything else. */
export function pick(value: unknown, names: string[]): JsonObject | null {
  return isJsonObject(value) ? Object.fromEntries(names.map((name) => [name, value[name] ?? null])) : null;
}
