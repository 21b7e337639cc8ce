import type { WorkMode } from '../../config/index.js';
import { isHarmlessHeader, type Operation, suffixOf } from '../catalog/index.js';
import { invalidArguments, Problem, quoted } from '../platform/index.js';
import type { Run } from '../runs/index.js';
import type { CallApiArguments } from './call-api.dto.js';
import { bodyFieldNames } from './request/index.js';

/** What the rules say of one concrete call. */
export interface CallRules {
  sensitive: boolean;
  allowedModes: readonly WorkMode[];
}

const LISTED_FIELDS = 30;
const MAX_FIELD_LENGTH = 256;

export function assertCallable({ id, rules }: Operation): void {
  if (rules.deny) {
    throw Problem.of(
      'operation_denied',
      `The operator has closed ${id} to agents. Find another way, or report it.`,
    );
  }
  if (rules.protocol) {
    const detail = `${id} is not a plain REST call, so it cannot be sent from here. It needs: ${rules.protocol}`;
    throw Problem.of('protocol_operation', detail.replace(/\.?$/, '.'));
  }
}

export function assertReadOptionsFit(
  operation: Operation,
  { responseText, saveResponse, pages, select = [] }: CallApiArguments,
): void {
  if (pages && operation.isWrite) {
    throw Problem.of(
      'read_option_on_write',
      `${operation.id} is a write, and only a read has pages. Nothing was sent. Send it without pages. If it only searches, the operator can mark it with the rule "read: true".`,
    );
  }
  if (select.some(({ length }) => length > MAX_FIELD_LENGTH))
    throw invalidArguments(
      `A field of select may have ${MAX_FIELD_LENGTH} characters. Name its parent instead.`,
    );
  if (!responseText && !saveResponse) return;
  const option = responseText ? 'responseText' : 'saveResponse';
  if (operation.isWrite) throw readOptionOnWrite(operation, option);
  if (operation.method !== 'GET')
    throw invalidArguments(`${option} works only on a GET. Call ${operation.id} without it.`);
  if (pages || select.length > 0)
    throw invalidArguments(
      `${option} gives a response's own bytes, so it does not go with select or pages. Leave one out.`,
    );
  if (responseText && saveResponse) {
    throw invalidArguments(
      'responseText and saveResponse do not go together. Save first, then page the artifact.',
    );
  }
}

export function readOptionOnWrite(operation: Operation, option: 'responseText' | 'saveResponse'): Problem {
  const fields = bodyFieldNames(operation).slice(0, LISTED_FIELDS).join(', ');
  return Problem.of(
    'read_option_on_write',
    `${operation.id} is a write, and only a GET's response can be paged or saved. responseText and saveResponse never carry request fields; ` +
      `those go in "body"${fields && `: ${fields}`}. Nothing was sent. Send it once more with call_api, without ${option}.`,
  );
}

/** The stricter of an operation's own rules and those of the operations whose path the call also spells out. */
export function rulesForCall(
  {
    operation,
    shadowed,
    pathValues,
  }: { operation: Operation; shadowed: Operation[]; pathValues: Record<string, string> },
  args: CallApiArguments,
  run: Run,
): CallRules {
  let { sensitive } = operation.rules;
  let allowedModes = modesOf(operation, pathValues[operation.rules.taskParam ?? ''] === run.taskId);
  for (const other of shadowed) {
    assertCallable(other);
    assertHeadersAllowed(other, args);
    assertStillRead(operation, other);
    sensitive ||= other.rules.sensitive;
    const otherModes = modesOf(other, false);
    allowedModes = allowedModes.filter((mode) => otherModes.includes(mode));
  }
  if (sensitive && args.saveResponse) {
    const detail = `${operation.id} returns credentials, which are never stored. Read it with call_api, without saving.`;
    throw Problem.of('sensitive_response', detail);
  }
  return { sensitive, allowedModes };
}

function modesOf({ isWrite, rules }: Operation, isOwnTask: boolean): readonly WorkMode[] {
  if (!isWrite || rules.taskParam === undefined || isOwnTask) return rules.allowedModes;
  return rules.allowedModes.filter((mode) => mode !== 'ask' && mode !== 'planning');
}

/** A POST that a rule calls a read must not reach a write, which would then go without a receipt. */
function assertStillRead(operation: Operation, other: Operation): void {
  const isToldApart = suffixOf(operation.path) !== '' && suffixOf(operation.path) !== suffixOf(other.path);
  if (operation.isWrite || !other.isWrite || isToldApart) return;
  throw invalidArguments(
    `This path is also that of ${other.id}, which is a write. Call that operation, or send other "pathParams".`,
  );
}

function assertHeadersAllowed({ id, rules }: Operation, { headerParams = {} }: CallApiArguments): void {
  const allowed = rules.headerParams.map((name) => name.toLowerCase());
  const refused = Object.keys(headerParams).find(
    (name) => !isHarmlessHeader(name) && !allowed.includes(name.toLowerCase()),
  );
  if (refused === undefined) return;
  throw invalidArguments(
    `This path is also that of ${id}, which does not take the header ${quoted(refused)}. Leave it out.`,
  );
}
