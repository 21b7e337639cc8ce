import { randomBytes } from 'node:crypto';

// JSON goes through the native parser and printer. What they would round travels as a string
// behind this marker, which no caller can know because it never leaves the process.
const MARKER = `raw${randomBytes(12).toString('hex')}:`;
const MARKED_SLOT = new RegExp(`"${MARKER}(\\d+)"`, 'g');
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

let slots: string[] | undefined;

/** Valid JSON text that {@link stringifyJson} writes out exactly as it is. */
export class RawJson {
  constructor(readonly text: string) {}

  toJSON(): unknown {
    return slots ? `${MARKER}${slots.push(this.text) - 1}` : (JSON.parse(this.text) as unknown);
  }
}

/** A number whose digits a double would change, such as 9007199254740993 or 1.10. */
export class ExactNumber extends RawJson {
  override toString(): string {
    return this.text;
  }
}

export class JsonTooDeepError extends SyntaxError {}

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof RawJson);
}

/** The value if it is an object, else an empty one. */
export function asObject(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** `JSON.parse` that keeps digits as {@link ExactNumber}. Throws a `SyntaxError`, also past `maxDepth`. */
export function parseJson(text: string, maxDepth = 1000): unknown {
  const inexact = findInexactNumbers(text, maxDepth);
  const rounded: unknown = JSON.parse(text);
  if (inexact.length === 0) return rounded;

  let marked = '';
  let copied = 0;
  for (const [start, end] of inexact) {
    marked += `${text.slice(copied, start)}"${MARKER}${text.slice(start, end)}"`;
    copied = end;
  }
  return JSON.parse(marked + text.slice(copied), (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(MARKER)
      ? new ExactNumber(value.slice(MARKER.length))
      : value,
  );
}

/** Compact `JSON.stringify` that writes each {@link RawJson} as it is. */
export function stringifyJson(value: unknown): string {
  const filled: string[] = (slots = []);
  try {
    const text = JSON.stringify(value) ?? 'null';
    return filled.length === 0 ? text : text.replace(MARKED_SLOT, (_slot, index: string) => filled[+index]!);
  } finally {
    slots = undefined;
  }
}

/** Valid JSON text without the white space between its tokens. */
export function compactJson(text: string): string {
  const outsideStrings = /"|\s+/g;
  let compact = '';
  let copied = 0;
  for (let found; (found = outsideStrings.exec(text));) {
    if (found[0] === '"') {
      outsideStrings.lastIndex = closingQuote(text, found.index) + 1;
    } else {
      compact += text.slice(copied, found.index);
      copied = outsideStrings.lastIndex;
    }
  }
  return compact + text.slice(copied);
}

/** One text for all values that differ only in key order; the input of digests. */
export function canonicalJson(value: unknown): string {
  if (value instanceof RawJson) return value.text;
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value) ?? 'null';
  const members = Object.keys(value)
    .filter((key) => value[key] !== undefined)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${members.join(',')}}`;
}

function findInexactNumbers(text: string, maxDepth: number): [start: number, end: number][] {
  const found: [number, number][] = [];
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at]!;
    if (char === '"') {
      at = closingQuote(text, at);
    } else if (char === '{' || char === '[') {
      if (++depth > maxDepth) throw new JsonTooDeepError(`JSON is nested more than ${maxDepth} levels deep`);
    } else if (char === '}' || char === ']') {
      depth--;
    } else if (char === '-' || (char >= '0' && char <= '9')) {
      NUMBER.lastIndex = at;
      const digits = NUMBER.exec(text)?.[0] ?? char;
      if (String(Number(digits)) !== digits) found.push([at, at + digits.length]);
      at += digits.length - 1;
    }
  }
  return found;
}

function closingQuote(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}
