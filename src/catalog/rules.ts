import { type Rule, WORK_MODES } from '../../config/index.js';
import { clientFor, WRITING_MODES } from './openapi/inferred-rules.js';
import { readParameter, readRequestBody, settleParameters } from './openapi/inputs.js';
import type { Operation } from './operation.js';
import { suffixOf } from './path-template.js';
import { fitsPattern, shapeOf } from './routes.js';

/** Splits an id, or a rule's `match`, into its method in upper case and its path. */
export function splitId(id: string): [method: string, path: string] {
  const [method = ''] = id.trim().split(/\s/, 1);
  return [method.toUpperCase(), id.trim().slice(method.length).trimStart()];
}

const shapes = new WeakMap<Operation, string[]>();

/** Gives a test of whether a rule's `match` names an operation. */
export function matcherOf(match: string): (operation: Operation) => boolean {
  const [method, path] = splitId(match);
  const pattern = shapeOf(path);
  const suffix = suffixOf(path);
  return (operation) => {
    if (method !== '*' && method !== operation.method) return false;
    if (!shapes.has(operation)) shapes.set(operation, shapeOf(operation.path));
    return fitsPattern(pattern, shapes.get(operation)!) && (!suffix || suffix === suffixOf(operation.path));
  };
}

/** Applies rules in order to one host's operations. */
export class RuleBook {
  /** The operations whose summary a rule gave. */
  readonly summarised = new Set<Operation>();

  constructor(private readonly operations: Operation[]) {}

  /** Gives the operations that the rule matched. Throws `BrokenOperation` for a schema that it cannot read. */
  apply(rule: Rule): Operation[] {
    const [, path] = splitId(rule.match);
    const matched = this.operations.filter(matcherOf(rule.match));
    for (const operation of matched) restrict(operation, rule);
    // Operations of one shape are one route to the host, but each has its own description.
    const named = matched.filter((operation) => operation.path === path);
    for (const operation of named.length > 0 ? named : matched) this.describe(operation, rule);
    return matched;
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

function restrict(operation: Operation, rule: Rule): void {
  const { rules } = operation;
  const { protocol, modes } = rule;
  rules.deny = rule.deny ?? rules.deny;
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
  if (!operation.isWrite) return;
  rules.taskParam = rule.taskParam ?? rules.taskParam;
  if (modes)
    rules.allowedModes = WORK_MODES.filter((mode) => WRITING_MODES.includes(mode) || modes.includes(mode));
}
