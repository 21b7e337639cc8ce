import type { Operation } from '../../catalog/index.js';
import { ExactNumber, isJsonObject, type JsonObject } from '../../json/index.js';

/**
 * What the body of a 2xx answer says against its status. `error`: the request failed. `partial`: it has errors beside
 * a result. `doubt`: it may be an error, or a record of one.
 */
export type Finding = 'error' | 'partial' | 'doubt';

type Target = Pick<Operation, 'path' | 'isWrite'>;
type Field = [name: string, value: unknown];

// Names are compared in lower case, without separators.
const FLAG = /^(is)?(ok|success|successful|succeeded)$/;
const ERROR =
  /^(err(ors?)?|exception|fault|failure)(codes?|messages?|msg|descriptions?|details?|info|text|reason|type|string|no|id|key)?$/;
const EXPLANATION = /^(messages?|msg|reasons?|description|details?)$/;
const STATUS = /^(status|stat|result|outcome)$/;
const FAILED = /^(error|err|fail|failed|failure|nok|ko)$/i;
/** What any answer may have, and so shows neither a result nor a record. */
const FRAME = [
  /^(http|response|result|status)?code$|^httpstatus$|^(response)?meta(data)?$|^(api)?version$/,
  /^(request|trace|correlation|process|log|debug|ray|span)id$|^(docs?|documentation|moreinfo|help)(url)?$/,
  /^(extensions|warnings?|type|title|path|instance|hint|links|timestamp|time|took|elapsed|stack|stacktrace)$/,
  /^(needed|provided|parameters|retryafter|retryable|jsonrpc|server|region)$/,
  /^(took|elapsed|latency|(server|response|processing|execution)time)(in)?(ms|millis|seconds)?$/,
];
const OWN_ID = /^(id|uuid|uid|guid|gid|sid)$/;
const OWN_TIME = /^(created|updated|started|finished|completed|checked|delivered)(at|on|time|date)$/;
const OWN_NAME = /^(name|url|href|self)$/;
const TALLY =
  /^(created|updated|deleted|imported|inserted|processed|accepted|sent|succe(ss|eded))(?!(at|on|time|date)$)/;

const SIGN =
  /"(?:(?:is_?)?(?:ok|success|successful|succeeded)"\s*:\s*"?(?:false|0)|errors?"\s*:\s*(?!\s|null|false|0\b|""|\[\s*\]|\{\s*\})|(?:status|stat|result|outcome)"\s*:\s*"(?:err|fail|nok|ko))/i;

/** Rules out most bodies without parsing them. The start of a body will do. */
export function mayBeEnvelope(text: string): boolean {
  return SIGN.test(text);
}

/** Judges a body by its shape alone. An array is judged only as the answers to a batch, one for each part. */
export function recognise(body: unknown, target: Target, isBatch: boolean): Finding | undefined {
  if (isJsonObject(body)) return findingOf(body, target);
  if (!Array.isArray(body) || !isBatch) return undefined;
  const findings = body.map((part) => (isJsonObject(part) ? findingOf(part, target) : undefined));
  if (!findings.some(Boolean)) return undefined;
  return findings.every((finding) => finding === 'error') ? 'error' : 'partial';
}

/** Whether a value says anything: it is not `null`, `false`, zero or empty. */
export function isFilled(value: unknown): boolean {
  if (value instanceof ExactNumber) return Number(value.text) !== 0;
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** The parts of a body that tell what went wrong. */
export function complaintsIn(body: unknown): unknown[] {
  if (Array.isArray(body)) return body.flatMap((part) => (isJsonObject(part) ? complaintsIn(part) : []));
  const fields = fieldsOf(isJsonObject(body) ? body : {}).filter(([, value]) => isFilled(value));
  const errors = fields.filter(([name]) => ERROR.test(name));
  return (errors.length > 0 ? errors : fields.filter(([name]) => EXPLANATION.test(name))).flatMap(
    ([, value]) => (value === true ? [] : value),
  );
}

/** One JSON object, with its fields sorted into kinds. */
class Shape {
  readonly fields: Field[];
  /** Those that say something, and that an error envelope would not have. */
  readonly others: Field[];

  constructor(body: JsonObject) {
    this.fields = fieldsOf(body).filter(([name]) => name !== 'id' || !('jsonrpc' in body));
    this.others = this.fields.filter((field) => isFilled(field[1]) && !isOfEnvelope(field));
  }

  has(name: RegExp): boolean {
    return this.fields.some(([key, value]) => name.test(key) && isFilled(value));
  }

  valueOf(name: RegExp): unknown {
    return this.fields.find(([key]) => name.test(key))?.[1] ?? undefined;
  }
}

function findingOf(body: JsonObject, { path, isWrite }: Target): Finding | undefined {
  const shape = new Shape(body);
  const { others } = shape;
  const resource = plain(path.split('/').findLast((segment) => /^[^{]/.test(segment)) ?? '');
  const flag = shape.valueOf(FLAG);
  const saysNo = flag === false || flag === 'false' || (flag === 0 && shape.valueOf(/^ok$/) === 0);
  const hasErrors = shape.has(/^errors$/);
  const hasData = shape.valueOf(/^data$/) !== undefined;
  if (others.some((field) => identifies(field, resource, isWrite))) {
    // An id and little else may be that of the request, or of what could not be made.
    const isBare = others.length === 1 && (isWrite || !isOwn(others[0]!));
    if (isBare && (saysNo || (hasErrors && !hasData && !isFilled(flag)))) return 'doubt';
    return hasErrors && hasData ? 'partial' : undefined;
  }
  if (saysNo) return findingOfFlag(shape, isWrite);
  // What was asked for may itself be a list of errors.
  const asksForErrors = /error|failure|exception/.test(resource) || /validat/i.test(path);
  if (asksForErrors && !isWrite && !hasData) return undefined;
  if (hasErrors) return hasData || isFilled(flag) ? 'partial' : findingOfErrors(shape, isWrite);
  const seemsFailed = shape.has(/^error$/) || shape.fields.some(saysFailed);
  return seemsFailed && !isFilled(flag) && others.length === 0 ? 'doubt' : undefined;
}

function findingOfFlag(shape: Shape, isWrite: boolean): Finding | undefined {
  const { others } = shape;
  // A batch that failed in part has done the rest, and must not be sent again.
  if (isWrite && others.some(([name]) => TALLY.test(name))) return 'partial';
  if (shape.has(ERROR)) return others.length <= 2 ? 'error' : 'doubt';
  if (shape.has(EXPLANATION) && others.length <= 1) return 'error';
  return others.length <= (isWrite ? 2 : 0) ? 'doubt' : undefined;
}

function findingOfErrors(shape: Shape, isWrite: boolean): Finding | undefined {
  const { fields, others } = shape;
  const errors = shape.valueOf(/^errors$/);
  const isListed = typeof errors === 'string' || Array.isArray(errors) || isJsonObject(errors);
  // `valid: false` beside the errors is the answer to a question.
  const hasVerdict = fields.some((field) => field[1] === false && !isOfEnvelope(field));
  if (others.length === 0 && !hasVerdict) return isListed ? 'error' : undefined;
  const hasResult = others.some(([name, value]) => Array.isArray(value) || /^results?$/.test(name));
  if (isWrite || hasResult) return 'partial';
  return isListed && !hasVerdict && others.length <= 2 && !shape.has(STATUS) ? 'doubt' : undefined;
}

function isOfEnvelope(field: Field): boolean {
  const [name, value] = field;
  if (name === 'status') return saysFailed(field) || /^\d+$/.test(String(value));
  if (name === 'name') return /error|exception/i.test(String(value));
  return saysFailed(field) || [FLAG, ERROR, EXPLANATION, ...FRAME].some((pattern) => pattern.test(name));
}

function saysFailed([name, value]: Field): boolean {
  return STATUS.test(name) && typeof value === 'string' && FAILED.test(value);
}

function isOwn([name]: Field): boolean {
  return OWN_ID.test(name) || OWN_TIME.test(name);
}

/** Whether the field marks a thing that the host keeps. The error for a write may repeat a name that it was sent. */
function identifies(field: Field, resource: string, isWrite: boolean): boolean {
  if (isOwn(field)) return true;
  const [name] = field;
  const noun = /^(.{3,}?)y?id$/.exec(name)?.[1];
  return !isWrite && (OWN_NAME.test(name) || (noun !== undefined && resource.includes(noun)));
}

function fieldsOf(body: JsonObject): Field[] {
  return Object.entries(body).map(([name, value]) => [plain(name), value]);
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, '');
}
