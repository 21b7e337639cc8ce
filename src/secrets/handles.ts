import { isUtf8 } from 'node:buffer';
import { base64Forms } from '../hosts/index.js';

// A value and its base64 are one secret, whose handles differ by a suffix. So a script can turn one into the other
// without either value, and one value still has one handle.

export const HANDLE_PREFIX = 'hw-secret-';
export const ID_LENGTH = 16;
const BASE64_SUFFIX = '-base64';
const MAX_DEPTH = 8;

/** A handle, or else what is meant for one and has no id. */
export const HANDLE = new RegExp(
  `${HANDLE_PREFIX}(?:([\\da-f]{${ID_LENGTH}})((?:${BASE64_SUFFIX}){0,${MAX_DEPTH}})|\\w[\\w-]{0,40})`,
  'g',
);

const HEX_PREFIX = Buffer.from(HANDLE_PREFIX).toString('hex');
const ENCODED_PREFIXES = [
  ...new Set(base64Forms(Buffer.from(HANDLE_PREFIX))),
  HEX_PREFIX,
  HEX_PREFIX.toUpperCase(),
];

export interface Handle {
  id: string;
  /** How many times its value is the base64 of the secret's. */
  depth: number;
}

export function handleText({ id, depth }: Handle): string {
  return HANDLE_PREFIX + id + BASE64_SUFFIX.repeat(depth);
}

/** Gives nothing unless all of the text is one handle. */
export function parseHandle(text: string): Handle | undefined {
  const [[whole, id, suffixes = ''] = []] = text.matchAll(HANDLE);
  return whole === text && id ? { id, depth: suffixes.length / BASE64_SUFFIX.length } : undefined;
}

/** Whether someone has encoded a handle in place of its value. */
export function holdsEncodedHandle(text: string): boolean {
  return ENCODED_PREFIXES.some((prefix) => text.includes(prefix));
}

/** Undoes base64 for as long as that gives text, from which the same base64 follows. */
export function decodedFully(given: string): { value: string; depth: number } {
  for (let [value, depth] = [given, 0]; ; depth++) {
    const bytes = Buffer.from(value, 'base64');
    if (depth === MAX_DEPTH || !value || bytes.toString('base64') !== value || !isUtf8(bytes))
      return { value, depth };
    value = bytes.toString();
  }
}

export function encoded(value: string, depth: number): string {
  return depth === 0 ? value : encoded(Buffer.from(value).toString('base64'), depth - 1);
}
