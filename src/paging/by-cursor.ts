import { isJsonObject, stringifyJson } from '../platform/index.js';
import { type Envelope, type Fact, isBlank } from './envelope.js';
import type { Evidence } from './evidence.js';
import { type Input, isPosition, valueOf, withValue } from './inputs.js';
import { countOf, plain } from './names.js';
import type { Step } from './page.js';

const NOT_FORWARD = /prev|before|^first|^self|current|refresh|sync|^start(cursor)?$/;
const NOT_A_CURSOR = /^(has|is)|(url|uri|href|link|path)$/;
const VAGUE_INPUT = /^(page|pageid|offset|token|from|start|since|position|key|batch)$/;
const CURSOR =
  /cursor|continu|marker$|bookmark|^(scrollid|after|iterator|lastevaluatedkey|lastkey)$|(page|paging|pagination|skip|resume)(token|key)$/;
const NEXT_CURSOR = /token|key$|id$|^next(page|batch|position|offset|start)?$/;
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
  // A cursor that is not named for the next page may come with the last page too.
  if (chosen && (isNext(chosen.fact) || envelope.seemsToHaveMore !== false)) {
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

/** How well a value suits an input, from 0 for not at all. */
function fitOf(fact: Fact, input: Input): number {
  const { name, value } = fact;
  const isOfOtherType = value === true || isJsonObject(value) !== (input.type === 'object' && value !== null);
  if (input.role === 'size' || isOfOtherType || NOT_A_CURSOR.test(name) || /^https?:\/\//.test(textOf(value)))
    return 0;
  return (isNext(fact) ? fitOfNext : fitOfUnmarked)(fact, input);
}

/** For a value whose name says that it is for the next page. */
function fitOfNext({ name, value }: Fact, input: Input): number {
  const { role } = input;
  const wanted = plain(input.name);
  if (name.replace('next', '') === wanted.replace('next', '') && (role || name.startsWith('next'))) return 9;
  // An input for an id, such as a filter `id__gt`, is not where any value called "next" goes.
  if (role === 'after' && /id(gt)?$/.test(wanted)) return name.endsWith('id') ? 5 : 0;
  if (takesCursor(input) || (role === 'before' && name.endsWith(wanted)))
    return CURSOR.test(name) ? 8 : NEXT_CURSOR.test(name) ? 5 : 0;
  if (countOf(value) !== undefined || isBlank(value)) {
    if (role === 'offset') return NEXT_OFFSET.test(name) ? 6 : name === 'next' ? 2 : 0;
    return role === 'page' && /next(page)?(number|num|no)?$/.test(name) ? 6 : 0;
  }
  // A token may go back into an input whose name does not give it away, such as Stripe's `page` or Matrix's `from`.
  const isToken = (CURSOR.test(name) || NEXT_CURSOR.test(name)) && !/^\/|\?.*=/.test(textOf(value));
  return isToken && input.type !== 'integer' && input.type !== 'date' && VAGUE_INPUT.test(wanted) ? 1 : 0;
}

function fitOfUnmarked({ name, within, value }: Fact, input: Input): number {
  const wanted = plain(input.name);
  if (name !== wanted)
    return takesCursor(input) && (CURSOR.test(name) || (name === 'token' && wanted.endsWith(name))) ? 4 : 0;
  if (takesCursor(input)) return 7;
  // Airtable's `offset` is a cursor. A number of that name only says where this page began.
  const isToken = typeof value === 'string' && value !== '' && countOf(value) === undefined;
  if (input.role === 'offset') return isToken ? 7 : 0;
  return isToken && VAGUE_INPUT.test(wanted) && /pag|cursor/.test(within) ? 3 : 0;
}

function takesCursor({ role, name, type }: Input): boolean {
  return role === 'cursor' || role === 'after' || (name === 'after' && type !== 'date');
}

function isNext({ name, within }: Fact): boolean {
  return (name.includes('next') && !name.includes('sync')) || /next(page)?$/.test(within);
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
