import { WORK_MODES } from '../../../config/index.js';
import type { BoundRule, Operation } from '../operation.js';
import { dependsOnValues, withModes } from './judge-call.js';

const MAX_NAMED_RULES = 3;

/**
 * Sets what holds for an operation before any call's values are known, for search and for the first refusals.
 * An operation is denied, or closed to a mode, only if no values can open it.
 */
export function summariseRules(operation: Operation): void {
  const { rules, docs, isWrite } = operation;
  const { bound } = rules;
  if (!bound) return;
  const denial = reach(bound, 'deny');
  rules.deny = denial === 'always';
  rules.approval = reach(bound, 'approval');
  const modes = lasting(bound, 'modes').flatMap(({ rule }) => rule.modes!);
  rules.allowedModes = isWrite ? withModes(WORK_MODES, modes) : WORK_MODES;

  const conditional = bound.filter(dependsOnValues);
  const notes = [docs.note, ...conditional.map(({ rule }) => rule.note)];
  if (denial === 'sometimes') notes.push(`Denied for some values: ${described(lasting(bound, 'deny'))}.`);
  docs.note = [...new Set(notes)].filter(Boolean).join(' ') || undefined;
}

/** The rules for this key that no later rule overrides for every call. */
function lasting(bound: readonly BoundRule[], key: 'deny' | 'approval' | 'modes'): BoundRule[] {
  const setting = bound.filter(({ rule }) => rule[key] !== undefined);
  return setting.slice(
    Math.max(
      0,
      setting.findLastIndex((one) => !dependsOnValues(one)),
    ),
  );
}

function reach(bound: readonly BoundRule[], key: 'deny' | 'approval'): 'always' | 'sometimes' | undefined {
  const rules = lasting(bound, key);
  if (!rules.some(({ rule }) => rule[key])) return undefined;
  return !dependsOnValues(rules[0]!) && rules.every(({ rule }) => rule[key]) ? 'always' : 'sometimes';
}

function described(bound: BoundRule[]): string {
  const named = bound.filter(dependsOnValues).map(({ rule: { deny, match, when } }) => {
    const conditions = when ? ` by ${Object.keys(when).join(', ')}` : '';
    return `${deny ? 'closed' : 'open'} for "${match}"${conditions}`;
  });
  return [...named.slice(0, MAX_NAMED_RULES), ...(named.length > MAX_NAMED_RULES ? ['and more'] : [])].join(
    '; ',
  );
}
