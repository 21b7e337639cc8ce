import type { Operation } from '../catalog/index.js';
import type { Pagination } from '../hosts/index.js';
import { firstOf } from './by-counting.js';
import { weighCounts } from './counts.js';
import { declaredBy } from './declared.js';
import type { DigestSet } from './digest-set.js';
import { Envelope } from './envelope.js';
import type { Evidence, Locate } from './evidence.js';
import { findList } from './find-list.js';
import { cutsIn, doubtOf, gapsIn, gapsOfSearchIn, openEndsIn } from './flags.js';
import { type Input, inputsOf, isPosition, valueOf } from './inputs.js';
import { isPlainlyList, type List, nounsFor } from './items.js';
import { hasUndeclaredPlace } from './kept-values.js';
import { countOf } from './names.js';
import type { Page, PageRequest, PageResponse, Step, Trail } from './page.js';
import { repeatsItself, sift } from './repeats.js';
import { hintsAtEnd, hintsAtMore, stepOf } from './step.js';

const RULE = 'The operator can say how with the rule "paging".';
const MORE_UNREACHABLE = `The host says that there is more, but not in a way that this operation can ask for. See search_api for its parameters. ${RULE}`;
const UNTOLD = `Hatchway cannot tell how this operation pages, so there may be more. ${RULE}`;
const SPARSE =
  'The host seems to leave items out of its pages, so an empty page does not prove that the list has ended. There may be more.';
const TWICE = 'The response has an item more than once, so another may be missing.';

interface PageContext {
  /** The walk that the page belongs to. The page's items are added to `given`. */
  walk?: { trail?: Trail; given: DigestSet };
  /** The query names that Hatchway sets itself, such as a key's. */
  reserved: readonly string[];
  select?: readonly string[];
  /** What the host's adapter has read from the headers. */
  adapted?: Pagination;
  locate: Locate;
}

/** Finds the items in a response, and the request for the page after it. `hasMore` is false only on evidence. */
export function readPage(
  operation: Operation,
  request: PageRequest,
  { headers, body }: PageResponse,
  { walk, reserved, select, adapted, locate }: PageContext,
): Page {
  const { paging } = operation.rules;
  const rule = paging || {};
  const inputs = inputsOf(operation);
  const trail = walk?.trail ?? { fullPage: 0, seen: itemsBefore(request, inputs, rule.first) };
  const found = findList(operation, body, { stated: rule.items, earlier: trail.itemsField, select });
  const { items, field: itemsField } = found.list ?? {};
  const nouns = nounsFor(itemsField ?? '', operation);
  const sifted = walk && sift(items ?? [], nouns, walk.given, trail.likeness);
  const length = items?.length ?? 0;
  const fresh = sifted?.fresh.length ?? length;
  const repeats = (trail.repeats ?? 0) + length - fresh;
  const seen = trail.seen === undefined ? undefined : trail.seen + length;
  const inHand = seen === undefined || !items ? undefined : seen - repeats;
  const envelope = new Envelope({ headers, body }, rule, itemsField);
  const { total, counts, doubts } = weighCounts(
    { items: adapted?.total ?? envelope.total(length), pages: envelope.totalPages },
    length,
    inHand ?? Math.max(fresh, trail.fullPage),
    trail.counts,
  );
  const declared = declaredBy(operation).envelope;
  const evidence: Evidence = {
    operation,
    rule,
    inputs,
    request,
    declared,
    trail,
    reserved,
    locate,
    headers,
    envelope,
    items,
    nouns,
    sifted,
    total,
    inHand,
  };

  const recognised = paging === false ? undefined : stepOf(evidence, body !== undefined);
  const step = withAdapted(recognised, adapted, request);
  const saysMore = step ? step.hasMore !== false : paging !== false && hintsAtMore(evidence);
  const hasEnded = !saysMore && (step !== undefined || paging === false || hintsAtEnd(evidence, body));
  doubts.push(...found.doubts, ...doubtsOf(evidence, step));
  // A walk says for itself that a response has no list.
  if (!step?.next && !hasEnded && (items || !walk)) doubts.push(saysMore ? MORE_UNREACHABLE : UNTOLD);
  const { scheme, nextField, isUnchanged, firstPage, isSparse, stepsBySize } = step ?? {};
  return {
    ...step,
    hasMore: step?.next ? step.hasMore : hasEnded ? false : null,
    items,
    itemsField,
    sifted,
    total,
    isPaged: hasSignOfPaging(evidence, found.list, step, saysMore),
    doubts,
    trail: {
      scheme,
      nextField,
      isUnchanged,
      firstPage,
      isSparse,
      stepsBySize,
      seen,
      repeats,
      counts,
      // An empty array is no proof that it is the one with the items.
      itemsField: length > 0 ? itemsField : trail.itemsField,
      fullPage: Math.max(trail.fullPage, length),
      lastLength: length,
      idlePages: fresh > 0 ? 0 : (trail.idlePages ?? 0) + 1,
      likeness: sifted?.likeness,
      takesAddressAlone: trail.takesAddressAlone,
    },
  };
}

/** An adapter knows its host, so it has the last word on the next page. */
function withAdapted(
  step: Step | undefined,
  { next: query, hasMore }: Pagination = {},
  sent: PageRequest,
): Step | undefined {
  if (!query && hasMore === undefined) return step;
  if (hasMore && !query && step?.next) return { ...step, hasMore, doubted: undefined };
  return { scheme: step?.scheme ?? 'cursor', hasMore: hasMore ?? true, next: query && { ...sent, query } };
}

/** What this page has against the list being whole, apart from its counts. */
function doubtsOf(evidence: Evidence, step?: Step): string[] {
  const { envelope, items, nouns, sifted, total } = evidence;
  const flags = [...gapsIn(envelope), ...(step?.next ? [] : [...cutsIn(envelope), ...openEndsIn(envelope)])];
  const doubts = flags.map(doubtOf);
  const isLast = step?.hasMore === false;
  const endsOnEmptyPage = isLast && items?.length === 0 && envelope.hasMore === undefined;
  if (endsOnEmptyPage && step.isSparse && total === undefined) doubts.push(SPARSE);
  if (isLast && !sifted && items && repeatsItself(items, nouns)) doubts.push(TWICE);
  return doubts;
}

function hasSignOfPaging(
  evidence: Evidence,
  list: List | undefined,
  step: Step | undefined,
  saysMore: boolean,
): boolean {
  const { operation, rule, inputs, headers, envelope } = evidence;
  if (operation.rules.paging || (inputs.some(isPosition) && (list ?? step ?? gapsIn(envelope)[0])))
    return true;
  if (step?.scheme === 'link' && 'link' in headers) return true;
  if (new Envelope({ headers }, rule).total(0) !== undefined) return true;
  if (!list) return false;
  // A thing with an id of its own is a record, and most flags are about itself. `errors` is reported with any response.
  const ofRecord = isPlainlyList(list, operation) ? gapsOfSearchIn(envelope) : [];
  const flags = envelope.at('id') ? ofRecord : [...gapsIn(envelope), ...cutsIn(envelope)];
  if (flags.some(({ name }) => name !== 'errors')) return true;
  return isPlainlyList(list, operation)
    ? saysMore || envelope.hasMore !== undefined
    : step?.next !== undefined;
}

/** How many items of the list come before the page that a request asks for, if the request shows that. */
function itemsBefore(request: PageRequest, inputs: Input[], stated?: number): number | undefined {
  if (hasUndeclaredPlace(request, inputs)) return undefined;
  let before = 0;
  for (const input of inputs.filter(isPosition)) {
    const value = valueOf(request, input);
    if (value === undefined) continue;
    const passed = (countOf(value) ?? NaN) - (stated ?? firstOf(input) ?? 0);
    if (input.role === 'offset' && passed >= 0) before += passed;
    else if (input.role !== 'page' || passed !== 0) return undefined;
  }
  return before;
}
