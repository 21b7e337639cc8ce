import { isJsonObject, stringifyJson } from '../platform/index.js';
import { type Envelope, type Fact, isBlank } from './envelope.js';
import type { Evidence } from './evidence.js';
import { type Input, isPosition, valueOf, withValue } from './inputs.js';
import { countOf, plain } from './names.js';
import type { Step } from './page.js';

const NOT_FORWARD =
  /prev|before|^first|^self|current|refresh|sync|^start(cursor)?$|^(has|is)|(url|uri|href|link|path)$/;
const CURSOR =
  /cursor|continu|marker$|bookmark|^(scrollid|after|iterator|lastevaluatedkey|lastkey)$|(page|paging|pagination|skip|resume)(token|key)$/;
const NEXT_CURSOR = /token|key$|id$|^next(page)?$/;
const NEXT_OFFSET = /offset|start|skip|index|position/;

/** A value of the response, and the input that it goes back in. */
export interface Handover {
  fact: Fact;
  input: Input;
}

/** By a value that the host hands out for the next page: a cursor, or the next offset or page number. */
export function byCursor(evidence: Evidence): Step | undefined {
  const { envelope, declared, inputs, request, rule, trail } = evidence;
  const pairs = handovers(envelope, inputs, rule.next).filter(
    // Some hosts only repeat the cursor that they were sent.
    ({ fact, input }) => isNext(fact) || isBlank(fact.value) || !isSame(fact.value, valueOf(request, input)),
  );
  const usable = pairs.filter(({ fact }) => !isLastCursor(fact.value));
  const chosen = usable.find(({ input }) => valueOf(request, input) !== undefined) ?? usable[0];
  if (chosen) {
    const { fact, input } = chosen;
    const value = input.type === 'integer' ? (countOf(fact.value) ?? fact.value) : fact.value;
    // A call that began by offset or page number goes on by cursor alone.
    const others = inputs.filter((one) => isPosition(one) && one !== input && one.argument !== 'pathParams');
    const stale = others.filter(
      (one) => (one.role === 'offset' || one.role === 'page') && valueOf(request, one) !== undefined,
    );
    const cleared = stale.reduce((rest, one) => withValue(rest, one, undefined), request);
    return { scheme: 'cursor', hasMore: true, next: withValue(cleared, input, value) };
  }
  const isExpected = trail.scheme === 'cursor' || handovers(declared, inputs, rule.next).length > 0;
  return pairs.length > 0 || isExpected ? { scheme: 'cursor', hasMore: false } : undefined;
}

/** Every way in which a value could go back into an input, the likeliest first. */
export function handovers(envelope: Envelope, inputs: Input[], stated?: string): Handover[] {
  if (stated !== undefined) {
    const fact = envelope.at(stated);
    const input = inputs.find(({ role }) => role === 'cursor') ?? inputs.find(isPosition);
    return fact && input ? [{ fact, input }] : [];
  }
  return envelope.facts
    .filter(
      (fact) => isNext(fact) || !(NOT_FORWARD.test(fact.name) || /prev|first|self|last$/.test(fact.within)),
    )
    .flatMap((fact) => inputs.map((input) => ({ fact, input, fit: fitOf(fact, input) })))
    .filter(({ fit }) => fit > 0)
    .sort((a, b) => b.fit - a.fit);
}

/** Whether a value looks as if it were meant for some input, although none takes it. */
export function isStrayCursor(fact: Fact): boolean {
  const isNamed = isNext(fact) && (CURSOR.test(fact.name) || /token$|^next(page)?$/.test(fact.name));
  return isNamed && !isLastCursor(fact.value) && !isJsonObject(fact.value);
}

function fitOf(fact: Fact, input: Input): number {
  const { name, value } = fact;
  const { role } = input;
  if (
    value === true ||
    role === 'size' ||
    isJsonObject(value) !== (input.type === 'object' && value !== null)
  )
    return 0;
  if (/^(has|is)|(url|uri|href|link|path)$/.test(name) || /^https?:\/\//.test(textOf(value))) return 0;
  const wanted = plain(input.name);
  const takesCursor = role === 'cursor' || role === 'after';
  const isCount = countOf(value) !== undefined;
  if (!isNext(fact)) {
    // Airtable's `offset` is a cursor. A number of that name only says where this page began.
    if (name === wanted) return takesCursor || (role === 'offset' && !isCount && !isBlank(value)) ? 4 : 0;
    return takesCursor && (CURSOR.test(name) || (name === 'token' && wanted.endsWith(name))) ? 2 : 0;
  }
  if (name.replace('next', '') === wanted.replace('next', '') && (role || name.startsWith('next'))) return 6;
  if (takesCursor || (role === 'before' && name.endsWith(wanted))) {
    return CURSOR.test(name) ? 5 : NEXT_CURSOR.test(name) ? 3 : 0;
  }
  if (!isCount && !isBlank(value))
    return role && /^next(page)?$/.test(name) && !/[/?]/.test(textOf(value)) ? 0.5 : 0;
  if (role === 'offset') return NEXT_OFFSET.test(name) ? 3.5 : name === 'next' ? 1 : 0;
  return role === 'page' && /next(page)?(number|num|no)?$/.test(name) ? 3.5 : 0;
}

function isNext({ name, within }: Fact): boolean {
  return name.includes('next') || /next(page)?$/.test(within);
}

function isLastCursor(value: unknown): boolean {
  return isBlank(value) || value === 0 || value === '0' || value === -1;
}

function isSame(given: unknown, sent: unknown): boolean {
  return sent !== undefined && textOf(given) === textOf(sent);
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : stringifyJson(value);
}
