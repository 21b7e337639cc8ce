import type { Operation } from '../catalog/index.js';
import { asObject, isJsonObject } from '../platform/index.js';
import { plain } from './names.js';

/** An array in a response. */
export interface List {
  /** Dotted; empty for the response itself. */
  field: string;
  items: unknown[];
}

const MAX_DEPTH = 3;
const USUAL =
  /^(items|data|results?|values?|records|entries|elements|content|list|rows|hits|edges|nodes|objects|resources|docs|collection|hydramember)$/;
const BESIDE_THE_ITEMS =
  /links?$|^(errors?|warnings|included|includes|facets|aggregations|schemas|sort|sorts|filters|unreachable|meta|metadata|pagination|paging|pageable|columns|fields|expand)$/;

/** The arrays that may be a page's items, the likeliest first. `isClear` is false if the first has an equal. */
export function listsIn(body: unknown, operation: Operation): { lists: List[]; isClear: boolean } {
  const scored = arraysIn(body, [])
    .map(({ keys, items }) => ({ field: keys.join('.'), items, score: scoreOf(keys, items, operation) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || b.items.length - a.items.length);
  return { lists: scored, isClear: scored[0]?.score !== scored[1]?.score || !scored[1]?.items.length };
}

export function listAt(body: unknown, field: string): List | undefined {
  const items =
    field === ''
      ? body
      : (asObject(body)[field] ?? field.split('.').reduce((at, key) => asObject(at)[key], body));
  return Array.isArray(items) ? { field, items } : undefined;
}

/** Whether a response is a list by its form, and not one thing that has an array in it. */
export function isPlainlyList({ field }: List, operation: Operation): boolean {
  const name = plain(field.split('.').at(-1)!);
  return field === '' || USUAL.test(name) || isNamedInPath(name, operation);
}

function arraysIn(value: unknown, keys: string[]): { keys: string[]; items: unknown[] }[] {
  if (Array.isArray(value)) return [{ keys, items: value }];
  if (keys.length === MAX_DEPTH) return [];
  return Object.entries(asObject(value)).flatMap(([key, field]) => arraysIn(field, [...keys, key]));
}

function scoreOf(keys: string[], items: unknown[], operation: Operation): number {
  const names = keys.map(plain);
  const name = names.at(-1) ?? '';
  const isNamed = isNamedInPath(name, operation);
  if (!isNamed && names.some((key) => BESIDE_THE_ITEMS.test(key))) return 0;
  const content = items.length === 0 ? 1 : isJsonObject(items[0]) ? 4 : 2;
  return (isNamed ? 8 : 0) + (USUAL.test(name) ? 8 : 0) + content + MAX_DEPTH - keys.length;
}

function isNamedInPath(name: string, { path }: Operation): boolean {
  const last = path.split('/').findLast((segment) => segment !== '' && !segment.startsWith('{')) ?? '';
  return name.length > 2 && plain(last.replace(/\.(json|list)$/, '')).endsWith(name);
}
