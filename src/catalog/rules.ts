import { type Rule, WORK_MODES } from '../../config/index.js';
import { clientFor, WRITING_MODES } from './openapi/inferred-rules.js';
import { readParameter, readRequestBody, settleParameters } from './openapi/inputs.js';
import type { BoundRule, Operation } from './operation.js';
import { suffixOf } from './path-template.js';
import { fitsPattern, shapeOf, shapeOfOperation, spanningShapeOf } from './routes.js';
import { CALL_KEYS } from './value-rules/judge-call.js';
import { PathPattern } from './value-rules/path-pattern.js';
import { summariseRules } from './value-rules/summary.js';

/** Splits an id, or a rule's `match`, into its method in upper case and its path. */
export function splitId(id: string): [method: string, path: string] {
  const [method = ''] = id.trim().split(/\s/, 1);
  return [method.toUpperCase(), id.trim().slice(method.length).trimStart()];
}

/** The method that stands for every write in a rule's `match`. */
export const ANY_WRITE = 'WRITE';

/** Gives a test of whether a rule's `match` names an operation, whatever its values are. */
export function matcherOf(match: string): (operation: Operation) => boolean {
  const hasMethod = methodMatcherOf(match);
  const pattern = shapeOf(splitId(match)[1]);
  return (operation) => hasMethod(operation) && fitsPattern(pattern, shapeOfOperation(operation));
}

/** The operations that a rule names outright, and those that it names only for some values of their path. */
export interface Reach {
  always: Operation[];
  byValue: Operation[];
}

/** Applies rules in order to one host's operations. Call `finish` after the last. */
export class RuleBook {
  /** The operations whose summary a rule gave. */
  readonly summarised = new Set<Operation>();

  constructor(private readonly operations: Operation[]) {}

  /** Throws `BrokenOperation` for a schema that it cannot read. */
  apply(rule: Rule, label: string): Reach {
    const [, path] = splitId(rule.match);
    const always = this.operations.filter(matcherOf(rule.match));
    if (!rule.when) {
      for (const operation of always) restrict(operation, rule);
      // Operations of one shape are one route to the host, but each has its own description.
      const named = always.filter((operation) => operation.path === path);
      for (const operation of named.length > 0 ? named : always) this.describe(operation, rule);
    }
    if (!judgesCalls(rule)) return { always, byValue: [] };

    const pattern = new PathPattern(path);
    const forValues = always.length > 0 ? restrictionsOf(rule) : rule;
    const byValue = judgesCalls(forValues) ? this.reachedByValue(rule, pattern, new Set(always)) : [];
    bind(always, { rule, label });
    bind(byValue, { rule: forValues, label, path: pattern });
    return { always, byValue };
  }

  finish(): void {
    this.operations.forEach(summariseRules);
  }

  private reachedByValue(rule: Rule, pattern: PathPattern, outright: Set<Operation>): Operation[] {
    // In `/**/secrets/**`, a word that the API itself has is not also taken for every value that could spell it.
    if (pattern.floats && outright.size > 0) return [];
    const mayHoldSlashes = outright.size === 0 && judgesCalls(restrictionsOf(rule));
    const couldFit = (shape: string[]): boolean =>
      pattern.couldFit(shape) || (mayHoldSlashes && pattern.couldEndInValueOf(shape) && this.isLeaf(shape));
    return this.operations
      .filter(methodMatcherOf(rule.match))
      .filter((operation) => !outright.has(operation) && couldFit(spanningShapeOf(operation)));
  }

  /** Below a path that has others below it, an unknown word is more likely a typing error than part of a value. */
  private isLeaf(shape: readonly string[]): boolean {
    return !this.operations
      .map(shapeOfOperation)
      .some((other) => other.length > shape.length && shape.every((segment, at) => segment === other[at]));
  }

  private describe(operation: Operation, rule: Rule): void {
    const { resolve } = operation;
    if (rule.summary) this.summarised.add(operation);
    operation.summary = rule.summary ?? operation.summary;
    operation.docs.note = rule.note ?? operation.docs.note;
    operation.docs.authorization = rule.authorization ?? operation.docs.authorization;
    operation.requestBody = readRequestBody(rule.requestBody, resolve) ?? operation.requestBody;
    if (rule.parameters) {
      const added = rule.parameters.map((node) => readParameter(resolve(node), resolve));
      operation.parameters = settleParameters([...operation.parameters, ...added], operation.path);
    }
  }
}

function judgesCalls(rule: Rule): boolean {
  return CALL_KEYS.some((key) => rule[key] !== undefined);
}

/** A rule for `/users/export` also restricts `/users/{id}` for that value, but neither opens nor describes it. */
function restrictionsOf({ match, when, deny, approval, sensitive, redact }: Rule): Rule {
  return {
    match,
    when,
    deny: deny || undefined,
    approval: approval || undefined,
    sensitive: sensitive || undefined,
    redact: redact?.length ? redact : undefined,
  };
}

/** A path key's `#fragment` or `?fixed=query` tells operations apart as a method does. */
function methodMatcherOf(match: string): (operation: Operation) => boolean {
  const [method, path] = splitId(match);
  const suffix = suffixOf(path);
  return (operation) =>
    (method === '*' || method === operation.method || (method === ANY_WRITE && operation.isWrite)) &&
    (!suffix || suffix === suffixOf(operation.path));
}

function bind(operations: Operation[], bound: BoundRule): void {
  for (const { rules } of operations) {
    (rules.bound ??= []).push(bound);
    rules.taskParam = bound.rule.taskParam ?? rules.taskParam;
  }
}

function restrict(operation: Operation, rule: Rule): void {
  const { rules } = operation;
  const { protocol } = rule;
  rules.sensitive = rule.sensitive ?? rules.sensitive;
  rules.headerParams = rule.headerParams ?? rules.headerParams;
  if (rule.timeoutSeconds) rules.timeoutSeconds = rule.timeoutSeconds;
  rules.paging = rule.paging ?? rules.paging;
  if (protocol !== undefined)
    rules.protocol = protocol === true ? clientFor(operation) : protocol || undefined;
  if (rule.baseUrl) {
    operation.baseUrl = rule.baseUrl.replace(/\/+$/, '');
    operation.ownServer = undefined;
  }
  if (operation.method === 'POST' && rule.read === operation.isWrite) {
    operation.isWrite = !rule.read;
    rules.allowedModes = rule.read ? WORK_MODES : WRITING_MODES;
  }
  rules.taskParam = rule.taskParam ?? rules.taskParam;
}
