import { type Evidence, isFull } from './evidence.js';
import { type Input, sizeOf, valueOf, withValue } from './inputs.js';
import { countOf, plain } from './names.js';
import type { Step } from './page.js';

// A short page is never taken for the last, because a host may give fewer items than it was asked for.

const FROM_ZERO =
  /(zero|\b0)[- ]?(based|indexed|relative)|(start\w*|begin\w*|count\w*|index\w*) (at|from|with) (page )?(0|zero)\b|first \w+ is (page )?(0|zero)\b|default\w*( is| to|:)? `?0\b/i;
const FROM_ONE =
  /(one|\b1)[- ]?(based|indexed|relative)|(start\w*|begin\w*|count\w*|index\w*) (at|from|with) (page )?(1|one)\b|first \w+ is (page )?(1|one)\b|default\w*( is| to|:)? `?1\b/i;
const THIS_PAGE = /^(pagination)?(current)?page(number|num|no|index)?$|^(number|current)$/;

/** By an offset or a page number that the caller works out. */
export function byCounting(evidence: Evidence): Step | undefined {
  const { inputs, request, items } = evidence;
  const counters = inputs.filter(({ role }) => role === 'offset' || role === 'page');
  const input = counters.find((one) => valueOf(request, one) !== undefined) ?? counters[0];
  const given = input && valueOf(request, input);
  if (!input || !items || (given !== undefined && countOf(given) === undefined)) return undefined;
  return (input.role === 'offset' ? byOffset : byPageNumber)(evidence, input, countOf(given), items.length);
}

/** The offset of the first item or the number of the first page, if the document says. */
export function firstOf({ schema, description }: Input): number | undefined {
  const [usual, least] = [countOf(schema.default), countOf(schema.minimum)];
  if (FROM_ONE.test(description) !== FROM_ZERO.test(description)) return FROM_ONE.test(description) ? 1 : 0;
  // Generators give every integer the minimum 0, so that says nothing.
  return usual !== undefined && usual <= 1 ? usual : least === 1 ? 1 : undefined;
}

function byOffset(evidence: Evidence, input: Input, given: number | undefined, length: number): Step {
  const { envelope, request, rule, inputs, total, trail } = evidence;
  const echoed = given === undefined ? envelope.count(new RegExp(`^${plain(input.name)}$`)) : undefined;
  const first = rule.first ?? (echoed !== undefined && echoed <= 1 ? echoed : (firstOf(input) ?? 0));
  const at = given ?? first;
  const hasMore = hasMoreAfter(evidence, length, trail.seen ?? at - first);
  if (hasMore === false) return { scheme: 'offset', hasMore };
  // An empty page before the end stands for a page of items that the host has left out.
  const step = length || trail.fullPage || sizeOf(request, inputs);
  if (!step) return { scheme: 'offset', hasMore };
  if (length === 0 && total !== undefined && at - first + step >= total)
    return { scheme: 'offset', hasMore: false };
  return { scheme: 'offset', hasMore, next: withValue(request, input, at + step) };
}

function byPageNumber(evidence: Evidence, input: Input, given: number | undefined, length: number): Step {
  const { envelope, request, rule, total, trail } = evidence;
  const echoed = given === undefined ? envelope.count(THIS_PAGE) : undefined;
  const stated = rule.first ?? (echoed !== undefined && echoed <= 1 ? echoed : firstOf(input));
  const at = given ?? stated ?? 1;
  const first = Math.min(at, trail.firstPage ?? stated ?? 1);
  const pagesBefore = at - first;
  const { totalPages } = envelope;
  const isPastCount = totalPages !== undefined && pagesBefore + 1 >= totalPages;
  const isPastTotal =
    length === 0 &&
    total !== undefined &&
    (trail.fullPage === 0 ? pagesBefore >= total : (pagesBefore + 1) * trail.fullPage >= total);
  let hasMore = hasMoreAfter(evidence, length, trail.seen ?? pagesBefore * Math.max(length, trail.fullPage));
  if (envelope.hasMore === undefined && totalPages !== undefined) hasMore = !isPastCount;
  else if (envelope.hasMore === undefined && isPastTotal) hasMore = false;
  else if (hasMore && envelope.hasMore === undefined && trail.seen === undefined && !isFull(evidence, length))
    hasMore = null;
  if (hasMore === false) return { scheme: 'page', hasMore };
  const isGuess = given === undefined && stated === undefined;
  return {
    scheme: 'page',
    hasMore,
    next: withValue(request, input, at + 1),
    firstPage: first,
    doubted: isGuess ? withValue(request, input, 1) : undefined,
  };
}

function hasMoreAfter(evidence: Evidence, length: number, before: number): boolean | null {
  const { envelope, total } = evidence;
  if (envelope.hasMore !== undefined) return envelope.hasMore;
  // Some hosts call the length of the page its total.
  const isOfThisPage = total !== undefined && total === length && (before > 0 || isFull(evidence, length));
  if (total !== undefined && !isOfThisPage) return before + length < total;
  return length === 0 ? false : (!isOfThisPage && isFull(evidence, length)) || null;
}
