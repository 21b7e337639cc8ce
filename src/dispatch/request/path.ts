import type { Operation, Parameter } from '../../catalog/index.js';
import {
  invalidArguments,
  isJsonObject,
  type JsonObject,
  Problem,
  quoted,
  stringifyJson,
} from '../../platform/index.js';
import { type ByteBudget, checkNesting } from './limits.js';
import { kindOf } from './media-type.js';
import { perOperation } from './per-operation.js';
import type { RequestContext } from './request-plan.js';
import { repaired, shapeOf } from './shape.js';
import { expand, piecesOf } from './styles.js';
import { fullyDecoded, isBlank, isStructured, listed, percentEncode, scalarText } from './text.js';

const COMPANY = 'companyId';
const PLACEHOLDER = /\{([^{}]+)\}/g;
// Some servers read a backslash as a slash, and drop what follows a semicolon.
const DOT_SEGMENT = /(?:^|[/\\])\.\.?(?:$|[/\\;])/;
const CONTROL = /\p{Cc}/u;

interface Template {
  /** Literal text and parameter names in turn. */
  path: string[];
  query: string[];
  parameters: Map<string, Parameter>;
}

export interface BuiltPath {
  path: string;
  /** What the path key itself has after a `?`. */
  fixedQuery: string;
  pathValues: Record<string, string>;
}

const templateOf = perOperation((operation): Template => {
  const [, path = '', query = ''] = /^([^?#]*)\??([^#]*)/.exec(operation.path)!;
  const parameters = new Map<string, Parameter>();
  for (const [, name = ''] of `${path}?${query}`.matchAll(PLACEHOLDER)) {
    const declared = operation.parameters.find((one) => one.in === 'path' && one.name === name);
    parameters.set(name, declared ?? undeclared(name));
  }
  return { path: split(path.startsWith('/') ? path : `/${path}`), query: split(query), parameters };
});

export function buildPath(
  operation: Operation,
  given: JsonObject,
  context: RequestContext,
  budget: ByteBudget,
): BuiltPath {
  const template = templateOf(operation);
  const values = new Map(Object.entries(given).filter(([, value]) => !isBlank(value)));
  if (context.host.bindCompany && template.parameters.has(COMPANY)) bindCompany(values, context.companyId);
  checkNames(operation, template, values);
  checkNesting(given, 'pathParams');

  const encoded = new Map<string, string>();
  const plain: [string, string][] = [];
  for (const [name, parameter] of template.parameters) {
    const value = pathValue(operation, parameter, values.get(name));
    const pieces = piecesOf(name, value);
    const text = pieces.join(',');
    budget.expect(text.length);
    for (const piece of pieces.length > 0 ? pieces : ['']) checkPiece(parameter, piece);
    encoded.set(
      name,
      expand(name, value, parameter, parameter.multiSegment ? encodeSegments : percentEncode),
    );
    plain.push([name, text]);
  }

  const fill = (parts: string[]): string =>
    parts.map((part, at) => (at % 2 ? encoded.get(part) : part)).join('');
  const path = fill(template.path);
  budget.spend(path.length);
  // Harmless values can still spell one together with their neighbours, as in `/{name}.{extension}`.
  if (DOT_SEGMENT.test(fullyDecoded(path) ?? '.')) {
    throw invalidArguments(
      '"pathParams" would put a "." or ".." segment in the path. Send plain ids or names.',
    );
  }
  return { path, fixedQuery: fill(template.query), pathValues: Object.fromEntries(plain) };
}

function bindCompany(values: Map<string, unknown>, companyId: string): void {
  const given = values.get(COMPANY) ?? companyId;
  if (isStructured(given) || scalarText(given) !== companyId) {
    const detail = `This run acts only for its own company. Leave "${COMPANY}" out of "pathParams": it is filled in.`;
    throw Problem.of('company_mismatch', detail);
  }
  values.set(COMPANY, companyId);
}

function checkNames(operation: Operation, { parameters }: Template, values: Map<string, unknown>): void {
  const unknown = [...values.keys()].filter((name) => !parameters.has(name));
  const missing = [...parameters.keys()].filter((name) => !values.has(name));
  const faults: string[] = [];
  if (missing.length > 0)
    faults.push(`Send a value that is not empty in "pathParams" for ${listed(missing)}.`);
  if (unknown.length > 0) {
    faults.push(`Its path has no ${listed(unknown, 10)}: leave that out, or move it to "query" or "body".`);
  }
  if (faults.length > 0)
    throw invalidArguments(`"pathParams" does not fit ${operation.id}. ${faults.join(' ')}`);
}

function pathValue(operation: Operation, parameter: Parameter, given: unknown): unknown {
  const shape = shapeOf(operation, parameter.schema);
  const value = repaired(given, shape);
  if (!isStructured(value)) return value;
  if (parameter.mediaType && kindOf(parameter.mediaType) === 'json') return stringifyJson(value);
  if (shape.types.has(isJsonObject(value) ? 'object' : 'array')) return value;
  throw invalidArguments(
    `The path parameter ${quoted(parameter.name)} takes one value. Send a string or a number.`,
  );
}

function checkPiece({ name, multiSegment }: Parameter, piece: string): void {
  const fault = faultOf(piece, multiSegment);
  if (fault)
    throw invalidArguments(`The path parameter ${quoted(name)} ${fault}. Send the plain id or name.`);
}

function faultOf(piece: string, multiSegment: boolean): string | undefined {
  const decoded = fullyDecoded(piece);
  if (decoded === undefined) return 'is percent-encoded many times over';
  if (decoded === '') return 'is empty';
  if (CONTROL.test(decoded)) return 'holds a control character';
  if (DOT_SEGMENT.test(decoded)) return 'holds a "." or ".." segment';
  if (multiSegment && /^\/|\/\/|\/$/.test(piece)) return 'has a leading, trailing or doubled slash';
  return undefined;
}

function encodeSegments(text: string): string {
  return text.split('/').map(percentEncode).join('/');
}

/** Also encodes what a document's own text may hold but a URL may not. */
function split(template: string): string[] {
  const encodeLiteral = (text: string): string =>
    text.toWellFormed().replace(/%(?![\da-f]{2})|[^\w.~:/?@!$&()*+,;=%[\]-]+/gi, percentEncode);
  return template.split(PLACEHOLDER).map((part, at) => (at % 2 ? part : encodeLiteral(part)));
}

function undeclared(name: string): Parameter {
  return {
    name,
    in: 'path',
    required: true,
    style: 'simple',
    explode: false,
    allowReserved: false,
    multiSegment: false,
  };
}
