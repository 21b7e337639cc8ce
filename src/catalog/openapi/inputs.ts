import { asObject, isJsonObject, type JsonObject } from '../../platform/index.js';
import type { References } from '../documents/references.js';
import type { BodyVariant, FieldEncoding, Parameter, RequestBody, Schema } from '../operation.js';
import { asFlag, asText, BrokenOperation } from './values.js';

const PLACES: readonly Parameter['in'][] = ['path', 'query', 'querystring', 'header', 'cookie'];
/** OpenAPI says to ignore parameters for these. */
const RESERVED_HEADERS = /^(accept|content-type|authorization)$/i;

export function readParameter(node: JsonObject, references: References): Parameter {
  const name = asText(node.name);
  if (!name) throw new BrokenOperation('a parameter has no name');
  const place = PLACES.find((known) => known === asText(node.in)?.toLowerCase());
  if (!place) throw new BrokenOperation(`parameter "${name}" needs "in" to be one of ${PLACES.join(', ')}`);
  const [media] = readContent(node.content, references);
  const style = asText(node.style) ?? (place === 'path' || place === 'header' ? 'simple' : 'form');
  return {
    name,
    in: place,
    required: place === 'path' || (asFlag(node.required) ?? false),
    description: asText(node.description),
    schema: media?.schema ?? asSchema(node.schema),
    style,
    explode: asFlag(node.explode) ?? (style === 'form' || style === 'cookie'),
    allowReserved: asFlag(node.allowReserved) ?? false,
    mediaType: media?.mediaType,
    multiSegment: asFlag(node['x-multi-segment']) ?? false,
    example: exampleOf(node, references),
  };
}

/** Later parameters replace earlier ones of the same name and place. The path decides which it has. */
export function settleParameters(declared: Parameter[], path: string, references: References): Parameter[] {
  const settled = new Map<string, Parameter>();
  for (const [, name] of path.replace(/#.*/s, '').matchAll(/\{([^{}]+)\}/g)) {
    const implied = readParameter({ name: 'implied', in: 'path', schema: { type: 'string' } }, references);
    settled.set(`path ${name}`, { ...implied, name: name! });
  }
  for (const parameter of declared) {
    const isHeader = parameter.in === 'header';
    const key = `${parameter.in} ${isHeader ? parameter.name.toLowerCase() : parameter.name}`;
    if (parameter.in === 'path' ? !settled.has(key) : isHeader && RESERVED_HEADERS.test(parameter.name))
      continue;
    settled.set(key, parameter);
  }
  return [...settled.values()];
}

export function readRequestBody(node: unknown, references: References): RequestBody | undefined {
  if (node === undefined || node === null) return undefined;
  if (!isJsonObject(node)) throw new BrokenOperation('"requestBody" is not a mapping');
  const body = references.resolve(node);
  return {
    required: asFlag(body.required) ?? false,
    description: asText(body.description),
    content: readContent(body.content, references),
  };
}

export function asSchema(node: unknown): Schema | undefined {
  return isJsonObject(node) ? node : undefined;
}

function readContent(content: unknown, references: References): BodyVariant[] {
  return Object.entries(asObject(content)).map(([mediaType, node]) => {
    const media = references.resolve(node);
    return {
      mediaType,
      schema: asSchema(media.schema),
      encoding: isJsonObject(media.encoding) ? readEncoding(media.encoding) : undefined,
      example: exampleOf(media, references),
    };
  });
}

function readEncoding(encoding: JsonObject): Record<string, FieldEncoding> {
  const fields = Object.entries(encoding).map(([name, node]): [string, FieldEncoding] => {
    const { contentType, style, explode } = asObject(node);
    return [name, { contentType: asText(contentType), style: asText(style), explode: asFlag(explode) }];
  });
  // No prototype, so that a field named `constructor` has no encoding unless the document gives one.
  return Object.setPrototypeOf(Object.fromEntries(fields), null) as Record<string, FieldEncoding>;
}

function exampleOf(node: JsonObject, references: References): unknown {
  if (node.example !== undefined || !isJsonObject(node.examples)) return node.example;
  const first = references.resolve(Object.values(node.examples)[0]);
  return first.dataValue ?? first.value;
}
