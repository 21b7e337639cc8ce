import { type Rule, WORK_MODES } from '../../config/index.js';
import type { References } from './documents/references.js';
import { clientFor, WRITING_MODES } from './openapi/inferred-rules.js';
import { readParameter, readRequestBody, settleParameters } from './openapi/inputs.js';
import type { Operation } from './operation.js';
import { fitsGlob, shapeOf } from './routes.js';

/** Splits an id, or a rule's `match`, into its method in upper case and its path. */
export function splitId(id: string): [method: string, path: string] {
  const [method = ''] = id.trim().split(/\s/, 1);
  return [method.toUpperCase(), id.trim().slice(method.length).trimStart()];
}

/** Applies rules in order to one host's operations. */
export class RuleBook {
  /** The operations whose summary a rule gave. */
  readonly summarised = new Set<Operation>();
  private readonly shapes: Map<Operation, string[]>;

  constructor(
    operations: Operation[],
    private readonly references: References,
  ) {
    this.shapes = new Map(operations.map((operation) => [operation, shapeOf(operation.path)]));
  }

  /** Gives the operations that the rule matched. Throws `BrokenOperation` for a schema that it cannot read. */
  apply(rule: Rule): Operation[] {
    const [method, path] = splitId(rule.match);
    const pattern = shapeOf(path);
    const suffix = suffixOf(path);
    const matched: Operation[] = [];
    for (const [operation, shape] of this.shapes) {
      if (method !== '*' && method !== operation.method) continue;
      if (fitsPattern(pattern, shape) && (!suffix || suffix === suffixOf(operation.path)))
        matched.push(operation);
    }
    for (const operation of matched) restrict(operation, rule);
    // Operations of one shape are one route to the host, but each has its own description.
    const named = matched.filter((operation) => operation.path === path);
    for (const operation of named.length > 0 ? named : matched) this.describe(operation, rule);
    return matched;
  }

  private describe(operation: Operation, rule: Rule): void {
    const { references } = this;
    if (rule.summary) this.summarised.add(operation);
    operation.summary = rule.summary ?? operation.summary;
    operation.docs.note = rule.note ?? operation.docs.note;
    operation.docs.authorization = rule.authorization ?? operation.docs.authorization;
    operation.requestBody = readRequestBody(rule.requestBody, references) ?? operation.requestBody;
    if (rule.parameters) {
      const added = rule.parameters.map((node) => readParameter(references.resolve(node), references));
      operation.parameters = settleParameters(
        [...operation.parameters, ...added],
        operation.path,
        references,
      );
    }
  }
}

function restrict(operation: Operation, rule: Rule): void {
  const { rules } = operation;
  const { protocol, modes } = rule;
  rules.deny = rule.deny ?? rules.deny;
  rules.sensitive = rule.sensitive ?? rules.sensitive;
  rules.headerParams = rule.headerParams ?? rules.headerParams;
  if (protocol !== undefined)
    rules.protocol = protocol === true ? clientFor(operation) : protocol || undefined;
  if (rule.baseUrl) operation.baseUrl = rule.baseUrl.replace(/\/+$/, '');
  if (operation.method === 'POST' && rule.read === operation.isWrite) {
    operation.isWrite = !rule.read;
    rules.allowedModes = rule.read ? WORK_MODES : WRITING_MODES;
  }
  if (!operation.isWrite) return;
  rules.taskParam = rule.taskParam ?? rules.taskParam;
  if (modes)
    rules.allowedModes = WORK_MODES.filter((mode) => WRITING_MODES.includes(mode) || modes.includes(mode));
}

function suffixOf(path: string): string {
  return /[?#].*/s.exec(path)?.[0] ?? '';
}

/** Follows every way to read `**` at once, so that no pattern takes more than its length times the path's. */
function fitsPattern(pattern: string[], segments: string[]): boolean {
  let reached = [0];
  for (const glob of pattern) {
    const first = reached[0]!;
    reached =
      glob === '**'
        ? Array.from({ length: segments.length - first + 1 }, (_, skipped) => first + skipped)
        : reached.filter((at) => at < segments.length && fitsGlob(glob, segments[at]!)).map((at) => at + 1);
    if (reached.length === 0) return false;
  }
  return reached.includes(segments.length);
}
