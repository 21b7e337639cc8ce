import { KIB } from '../../config/index.js';
import { startsValue, type Token, tokenizer } from '../json/index.js';

/** All the values seen at one place; the items of an array share one. */
interface Shape {
  types: Set<string>;
  fields?: Map<string, Shape>;
  items?: Shape;
}

const TYPES: Partial<Record<Token['name'], string>> = {
  startObject: 'object',
  startArray: 'array',
  startString: 'string',
  numberValue: 'number',
  trueValue: 'boolean',
  falseValue: 'boolean',
  nullValue: 'null',
};

// From the fullest to the barest.
const DETAIL: [levels: number, fields: number][] = [
  [8, 80],
  [4, 80],
  [3, 80],
  [2, 80],
  [3, 20],
  [2, 20],
  [1, 80],
  [1, 20],
  [1, 5],
  [0, 0],
];

/** The shape of a JSON text that may be cut short, such as `{"items": [{"id": "number"}]}`, in at most `maxBytes`. */
export function outlineOf(text: string, maxBytes: number, format = 'json'): unknown {
  const shape = shapeOf(tokensOfStart(text, format));
  if (shape.types.size === 0) return undefined;
  for (const [levels, fields] of DETAIL) {
    const outline = render(shape, levels, fields);
    if (Buffer.byteLength(JSON.stringify(outline)) <= maxBytes) return outline;
  }
  return undefined;
}

function* tokensOfStart(text: string, format: string): Generator<Token> {
  const tokens = tokenizer(format);
  try {
    // In pieces, so that a fault loses only the piece that holds it.
    for (let at = 0; at < text.length; at += KIB) yield* tokens.write(text.slice(at, at + KIB));
    yield* tokens.end();
  } catch {
    // What parsed so far is the outline.
  }
}

function shapeOf(tokens: Iterable<Token>): Shape {
  const document: Shape = { types: new Set() };
  const open = [{ shape: document, isArray: true }];
  let key = '';
  for (const token of tokens) {
    if (token.name === 'keyValue') key = token.value;
    if (token.name === 'endObject' || token.name === 'endArray') open.pop();
    if (!startsValue(token)) continue;
    const parent = open.at(-1)!;
    const shape = parent.isArray ? (parent.shape.items ??= { types: new Set() }) : fieldOf(parent.shape, key);
    const type = TYPES[token.name]!;
    shape.types.add(type);
    if (type === 'object' || type === 'array') open.push({ shape, isArray: type === 'array' });
  }
  return document.items ?? document;
}

function fieldOf(parent: Shape, key: string): Shape {
  const fields = (parent.fields ??= new Map<string, Shape>());
  if (!fields.has(key)) fields.set(key, { types: new Set() });
  return fields.get(key)!;
}

function render({ types, fields, items }: Shape, levels: number, maxFields: number): unknown {
  if (levels > 0 && fields) {
    const shown = [...fields]
      .slice(0, maxFields)
      .map(([key, shape]) => [key, render(shape, levels - 1, maxFields)]);
    if (fields.size > maxFields) shown.push(['…', `${fields.size - maxFields} more fields`]);
    return Object.fromEntries(shown);
  }
  if (levels > 0 && items) return [render(items, items.fields ? levels : levels - 1, maxFields)];
  return [...types].join('|');
}
