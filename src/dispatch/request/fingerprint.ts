import { createHash } from 'node:crypto';
import { canonicalJson, ExactNumber, isJsonObject, parseJson } from '../../platform/index.js';
import { kindOf } from './media-type.js';
import { DEFAULT_FILE_FIELD } from './file-fields.js';
import type { EncodedBody, UploadFile } from './request-plan.js';
import { writeBracketed } from './styles.js';

// Two writes have the same fingerprint if a host would read them as the same. Where hosts differ, they count as the
// same: that costs the agent one read, while the opposite mistake sends a write twice.

type Field = [name: string, value: string];

const JSON_NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:e([+-]?\d{1,9}))?$/i;
const LIST_ITEM = /^(.*)\[(\d*)\]$/s;
const STARTS_STRUCTURE = /^\s*[[{]/;

export function fingerprint(method: string, url: string, body: EncodedBody | undefined): string {
  return JSON.stringify([method, ofUrl(url), body && ofBody(body)]);
}

/** Without the origin, since processes may reach one host at different addresses. */
function ofUrl(url: string): unknown {
  const { pathname, searchParams } = new URL(url);
  const path = pathname.replace(/%[\da-f]{2}/gi, (escape) => {
    const char = String.fromCharCode(parseInt(escape.slice(1), 16));
    return /[^ -~]|[/%]/.test(char) ? escape.toUpperCase() : char;
  });
  return [path, ordered([...searchParams])];
}

/** Nothing for a body that says nothing, such as `{}`, which a host reads like no body at all. */
function ofBody({ plan, files, bytes, contentType }: EncodedBody): string | undefined {
  switch (plan.kind) {
    case 'text':
      return kindOf(contentType) === 'json' ? ofJson(plan.value) : ofBytes(bytes, contentType);
    case 'file':
      return ofBytes(bytes, contentType);
    case 'multipart':
      return ofFields([
        ...plan.fields.map(fieldOfPart),
        ...files.map(fieldOfFile).sort(([, a], [, b]) => (a < b ? -1 : 1)),
      ]);
  }
}

function ofBytes(bytes: Buffer, contentType: string): string | undefined {
  if (bytes.length === 0) return undefined;
  if (kindOf(contentType) === 'form') return ofFields([...new URLSearchParams(bytes.toString())]);
  const structure = STARTS_STRUCTURE.test(bytes.toString('utf8', 0, 64)) && structureIn(bytes.toString());
  return structure ? ofJson(structure) : `bytes ${sha256(bytes)}`;
}

function ofJson(value: unknown): string | undefined {
  const text = canonicalJson(withNumbersByValue(value, new Map()));
  return text === '{}' ? undefined : `json ${sha256(text)}`;
}

function ofFields(fields: Field[]): string | undefined {
  return fields.length === 0 ? undefined : `fields ${sha256(JSON.stringify(ordered(fields)))}`;
}

/** A field that holds JSON is spelt out in brackets, and `a[]` and `a[0]` are read as `a`. A list keeps its order. */
function ordered(fields: Field[]): [name: string, values: string[]][] {
  const byName = new Map<string, string[]>();
  const add = (given: string, value: string): void => {
    const [, list, index] = LIST_ITEM.exec(given) ?? [];
    const isNext = list !== undefined && (index === '' || Number(index) === (byName.get(list)?.length ?? 0));
    const name = isNext ? list : given;
    if (!byName.has(name)) byName.set(name, []);
    byName.get(name)!.push(numberByValue(value));
  };
  for (const [name, value] of fields) {
    const structure = STARTS_STRUCTURE.test(value) && structureIn(value);
    if (structure) writeBracketed(name, structure, (key, pieces) => add(key, pieces.join()));
    else add(name, value);
  }
  return [...byName].sort(([a], [b]) => (a < b ? -1 : 1));
}

function fieldOfPart(part: string): Field {
  return [/ name="([^"]*)"/.exec(part)![1]!, part.slice(part.indexOf('\r\n\r\n') + 4)];
}

function fieldOfFile({ field, name, bytes }: UploadFile): Field {
  return [field || DEFAULT_FILE_FIELD, `file ${sha256(bytes)} ${name}`];
}

function structureIn(text: string): object | undefined {
  try {
    return parseJson(text) as object;
  } catch {
    return undefined;
  }
}

/** `known` spares a body that repeats one number a million times from working it out each time. */
function withNumbersByValue(value: unknown, known: Map<string, ExactNumber>): unknown {
  if (value instanceof ExactNumber) {
    if (!known.has(value.text)) known.set(value.text, new ExactNumber(numberByValue(value.text)));
    return known.get(value.text);
  }
  if (Array.isArray(value)) return value.map((item) => withNumbersByValue(item, known));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, withNumbersByValue(item, known)]),
  );
}

/** One spelling for each number: JavaScript's own where a double holds it exactly. Other text stays as it is. */
function numberByValue(text: string): string {
  const exact = digitsAndExponent(text);
  if (exact === undefined) return text;
  const rounded = String(Number(text));
  return rounded === text || digitsAndExponent(rounded) === exact ? rounded : exact;
}

function digitsAndExponent(text: string): string | undefined {
  const [, sign, whole, fraction = '', exponent = '0'] = JSON_NUMBER.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = (whole + fraction).replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return end === 0
    ? '0'
    : `${sign}${digits.slice(0, end)}e${Number(exponent) - fraction.length + digits.length - end}`;
}

function sha256(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex');
}
