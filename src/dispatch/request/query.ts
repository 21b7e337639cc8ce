import type { Operation, Parameter } from '../../catalog/index.js';
import type { Host } from '../../hosts/index.js';
import {
  invalidArguments,
  isJsonObject,
  type JsonObject,
  quoted,
  stringifyJson,
} from '../../platform/index.js';
import { writeForm } from './form.js';
import { type ByteBudget, checkNesting } from './limits.js';
import { kindOf } from './media-type.js';
import { perOperation } from './per-operation.js';
import { couldMean } from './query-names.js';
import { repaired, type Shape, shapeOf } from './shape.js';
import { joinEncoded, type PairWriter, type Style, writePairs } from './styles.js';
import { encodeAllowingReserved, isStructured, percentEncode, scalarText } from './text.js';

const REPEATED: Style = { style: 'form', explode: true };

interface QueryContext {
  host: Host;
  fixedQuery: string;
  budget: ByteBudget;
}

const declaredIn = perOperation(({ parameters }) => ({
  named: new Map(parameters.filter((one) => one.in === 'query').map((one) => [one.name, one])),
  whole: parameters.find((one) => one.in === 'querystring'),
}));

/** The query with its `?`, or nothing. */
export function buildQuery(operation: Operation, given: JsonObject, context: QueryContext): string {
  checkNesting(given, 'query');
  const query = new QueryString(context);
  const { named, whole } = declaredIn(operation);
  if (whole) {
    writeWhole(operation, whole, given, query);
  } else {
    for (const [name, value] of Object.entries(given)) {
      if (value !== null && value !== undefined)
        writeParameter(operation, name, named.get(name), value, query);
    }
  }
  return query.text;
}

/** Every name goes through here as the host will see it, whichever style produced it. */
class QueryString {
  text = '';
  private readonly fixed: [name: string, value: string][];

  constructor(private readonly context: QueryContext) {
    this.fixed = context.fixedQuery ? [...new URLSearchParams(context.fixedQuery)] : [];
    if (context.fixedQuery) this.append(context.fixedQuery);
  }

  writer(encode = percentEncode): PairWriter {
    return (name, pieces, delimiter = ',') => {
      if (this.fixed.some(([key, value]) => key === name && value === pieces.join(delimiter))) return;
      this.checkName(name);
      this.append(`${percentEncode(name)}=${joinEncoded(pieces, delimiter, encode)}`);
    };
  }

  /** A query that is one text, which a host that expects pairs would read as a name. */
  writeText(text: string): void {
    this.checkName(text);
    this.append(percentEncode(text));
  }

  private append(pair: string): void {
    this.context.budget.spend(pair.length + 1);
    this.text += (this.text ? '&' : '?') + pair;
  }

  private checkName(name: string): void {
    const { budget, host } = this.context;
    budget.expect(name.length);
    const refuse = (reason: string): never => {
      throw invalidArguments(`Leave ${quoted(name)} out of "query": ${reason}.`);
    };
    if (name === '') refuse('a parameter needs a name');
    if (couldMean(name, '_method')) refuse('"operationId" alone chooses the method');
    if (host.auth.type === 'api-key' && host.auth.in === 'query' && couldMean(name, host.auth.name)) {
      refuse('the credential is added for you');
    }
    if (this.fixed.some(([key]) => couldMean(name, key))) refuse('"operationId" already fixes its value');
  }
}

function writeParameter(
  operation: Operation,
  name: string,
  parameter: Parameter | undefined,
  given: unknown,
  query: QueryString,
): void {
  const write = query.writer(parameter?.allowReserved ? encodeAllowingReserved : percentEncode);
  const shape = shapeOf(operation, parameter?.schema);
  if (given === '' && parameter && meansAbsent(parameter, shape)) return;
  const value = repaired(given, shape);

  if (parameter?.mediaType && kindOf(parameter.mediaType) === 'json') {
    return write(name, [stringifyJson(value)]);
  }
  const takesObject = shape.types.has('object') || parameter?.style === 'deepObject';
  if (isJsonObject(value) && !takesObject) {
    throw invalidArguments(
      `The query parameter ${quoted(name)} is not declared as an object. Send a string, number, boolean or an array ` +
        `of those. If the host wants JSON there, send it as a string; if brackets, name them, as in ${quoted(`${name}[key]`)}.`,
    );
  }
  if (isStructured(value) && Object.keys(value).length === 0) return;
  if (parameter && Array.isArray(value) && value.some(isJsonObject) && isJsonList(operation, parameter)) {
    return write(name, [stringifyJson(value)]);
  }
  writePairs(name, value, parameter ?? REPEATED, write);
}

/** An empty string is a value only where a string could be one. */
function meansAbsent({ required }: Parameter, { types, choices }: Shape): boolean {
  return !required && (choices ? !choices.includes('') : types.size > 0 && !types.has('string'));
}

/** No style but brackets spells a list of objects. Hosts that declare one anyway, as Box does, read JSON. */
function isJsonList(operation: Operation, { style, schema = {} }: Parameter): boolean {
  return style !== 'deepObject' && shapeOf(operation, operation.resolve(schema).items).types.has('object');
}

/** OpenAPI 3.2's `querystring`. The value comes under the parameter's name, or is all of `query`. */
function writeWhole(operation: Operation, parameter: Parameter, given: JsonObject, query: QueryString): void {
  const shape = shapeOf(operation, parameter.schema);
  const entries = Object.entries(given).filter(([, value]) => value !== null && value !== undefined);
  const [first] = entries;
  if (!first) return;
  const isWrapped = entries.length === 1 && first[0] === parameter.name && !shape.properties.has(first[0]);
  const value = isWrapped ? repaired(first[1], shape) : Object.fromEntries(entries);

  const kind = parameter.mediaType ? kindOf(parameter.mediaType) : 'form';
  if (kind === 'json') return query.writeText(stringifyJson(value));
  if (kind === 'form' && isJsonObject(value)) return writeForm(operation, parameter, value, query.writer());
  if (kind !== 'form' && !isStructured(value)) return query.writeText(scalarText(value));
  const wanted = kind === 'form' ? 'an object of fields' : `{${quoted(parameter.name)}: "the text"}`;
  throw invalidArguments(`${operation.id} takes its whole query as one value. Send "query" as ${wanted}.`);
}
