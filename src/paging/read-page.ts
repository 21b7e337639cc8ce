import type { Operation } from '../catalog/index.js';
import { asObject, isJsonObject, quoted } from '../platform/index.js';
import { byAddress, byLink } from './by-address.js';
import { byCounting, firstOf } from './by-counting.js';
import { byCursor, isStrayCursor } from './by-cursor.js';
import { byLastId } from './by-last-id.js';
import { declaredBy } from './declared.js';
import { Envelope } from './envelope.js';
import type { Evidence } from './evidence.js';
import { type Input, inputsOf, isPosition, valueOf } from './inputs.js';
import { isPlainlyList, type List, listAt, listsIn } from './items.js';
import { countOf } from './names.js';
import type { Page, PageRequest, PageResponse, Step, Trail } from './page.js';

const RULE = 'The operator can say how with the rule "paging".';
const MORE_UNREACHABLE = `The host says that there is more, but not in a way that this operation can ask for. See search_api for its parameters. ${RULE}`;
const UNTOLD = `Hatchway cannot tell how this operation pages, so there may be more. ${RULE}`;

interface PageContext {
  /** From the page before, in a walk. */
  trail?: Trail;
  /** The query names that Hatchway sets itself, such as a key's. */
  reserved?: readonly string[];
}

/** Finds the items in a response, and the request for the page after it. `hasMore` is false only on evidence. */
export function readPage(
  operation: Operation,
  request: PageRequest,
  response: PageResponse,
  context: PageContext = {},
): Page {
  const { paging } = operation.rules;
  const rule = paging || {};
  const inputs = inputsOf(operation);
  const trail = context.trail ?? { fullPage: 0, seen: isAtStart(request, inputs) ? 0 : undefined };
  const { list, warnings } = findList(operation, response.body, trail.itemsField ?? rule.items);
  const { items, field: itemsField } = list ?? {};
  const length = items?.length ?? 0;
  const envelope = new Envelope(response, rule, itemsField);
  const total = envelope.total(length);
  const { reserved = [] } = context;
  const declared = declaredBy(operation).envelope;
  const { headers } = response;
  const evidence = {
    operation,
    rule,
    inputs,
    request,
    headers,
    envelope,
    declared,
    items,
    total,
    trail,
    reserved,
  };

  const step = paging === false ? undefined : stepOf(evidence, response.body !== undefined);
  const saysMore = step ? step.hasMore !== false : paging !== false && hintsAtMore(evidence);
  let hasMore = step?.next ? step.hasMore : null;
  if (!step?.next && !saysMore && (step || paging === false || hintsAtEnd(evidence, response)))
    hasMore = false;
  if (hasMore === null && !step?.next) warnings.push(saysMore ? MORE_UNREACHABLE : UNTOLD);

  const hasPositions = inputs.some(isPosition);
  const isList = list !== undefined && isPlainlyList(list, operation);
  const hasHeaderSign =
    (step?.scheme === 'link' && 'link' in headers) || new Envelope({ headers }, rule).total(0) !== undefined;
  const hasBodySign = isList ? saysMore || envelope.hasMore !== undefined : Boolean(list && step?.next);
  return {
    ...step,
    hasMore,
    items,
    itemsField,
    total,
    isPaged: hasHeaderSign || hasBodySign || Boolean(paging) || (hasPositions && Boolean(list ?? step)),
    warnings,
    trail: {
      scheme: step?.scheme,
      firstPage: step?.firstPage,
      // An empty array is no proof that it is the one with the items.
      itemsField: length > 0 ? itemsField : trail.itemsField,
      seen: trail.seen === undefined ? undefined : trail.seen + length,
      fullPage: Math.max(trail.fullPage, length),
    },
  };
}

/** What the host hands out comes before what the caller works out, and a way on before a sign of the end. */
function stepOf(evidence: Evidence, hasBody: boolean): Step | undefined {
  const { envelope, rule, inputs, request, trail, total, items } = evidence;
  const isStated = Boolean(rule.cursor ?? rule.offset ?? rule.page ?? rule.lastId ?? rule.next);
  const schemes = isStated ? [byAddress, byCursor, byLink] : [byLink, byAddress, byCursor];
  // Of a body that was not read, no field is known to be missing.
  const handed = schemes
    .flatMap((scheme) => scheme(evidence) ?? [])
    .filter(({ hasMore, scheme }) => hasBody || hasMore || scheme === 'link');
  const onward = handed.find(({ next }) => next);
  const [ending] = handed;
  if (envelope.hasMore === false) return { scheme: (onward ?? ending)?.scheme ?? 'cursor', hasMore: false };
  if (onward) return onward;

  const unreachable = handed.find(({ hasMore }) => hasMore);
  const isCounting = inputs.some(
    (input) => (input.role === 'offset' || input.role === 'page') && valueOf(request, input) !== undefined,
  );
  const isShort =
    total !== undefined && trail.seen !== undefined && trail.seen + (items?.length ?? 0) < total;
  const wasHanded = handed.some(({ scheme }) => scheme === trail.scheme);
  // A host that pages in two ways leaves its cursor empty when it is asked in the other.
  const mayCount =
    !wasHanded && (isShort || (isCounting && ending?.scheme === 'cursor' && !isBlankCounter(evidence)));
  if (ending && !unreachable && !envelope.hasMore && !mayCount) return ending;
  const worked =
    trail.scheme === 'lastId' ? byLastId(evidence) : (byCounting(evidence) ?? byLastId(evidence));
  if (worked?.next) return unreachable ? { ...worked, hasMore: true } : worked;
  return unreachable ?? (envelope.hasMore ? undefined : (worked ?? ending));
}

/** Whether the response has a field for the next page or address, and leaves it empty. */
function isBlankCounter({ envelope }: Evidence): boolean {
  return envelope.facts.some(({ name }) => /^next(page|offset|link|url|pageurl|pageuri)?$/.test(name));
}

function hintsAtMore({ envelope, items, total, trail }: Evidence): boolean {
  const isShort =
    items !== undefined && total !== undefined && (trail.seen ?? Infinity) + items.length < total;
  const hasLaterPages = trail.seen === 0 && (envelope.totalPages ?? 0) > 1;
  return (
    (envelope.hasMore ?? envelope.seemsToHaveMore ?? false) ||
    isShort ||
    hasLaterPages ||
    envelope.facts.some(isStrayCursor)
  );
}

function hintsAtEnd({ envelope, items, total, trail, inputs }: Evidence, { body }: PageResponse): boolean {
  if (envelope.seemsToHaveMore === false) return true;
  if (items && total !== undefined && trail.seen !== undefined) return trail.seen + items.length >= total;
  // The operation takes a cursor, and the response has no text that could be one.
  const takesCursor = inputs.some(({ role }) => role === 'cursor');
  return takesCursor && isJsonObject(body) && !envelope.facts.some(({ value }) => typeof value === 'string');
}

function findList(operation: Operation, body: unknown, known?: string): { list?: List; warnings: string[] } {
  const declared = declaredBy(operation).list;
  // Hosts leave an empty list out, or send null for it. Some also report an error with status 200.
  const { ok, success, error, errors } = asObject(body);
  const isError = ok === false || success === false || [error, errors].flat().some(Boolean);
  const leftOut = (field?: string): List | undefined =>
    field !== undefined && !isError && (body === null || (field !== '' && isJsonObject(body)))
      ? { field, items: [] }
      : undefined;
  const stated = known === undefined ? undefined : listAt(body, known);
  if (stated) return { list: stated, warnings: [] };
  const { lists, isClear } = listsIn(body, operation);
  const [list, rival] = lists;
  if (!list?.items.length) return { list: list ?? leftOut(known ?? declared?.field), warnings: [] };
  if (known !== undefined) {
    const warning = `A page has no array ${quoted(known)}, so it counts as empty. It does have ${quoted(list.field)}.`;
    return { list: leftOut(known), warnings: [warning] };
  }
  const warning = `The items are taken from ${quoted(list.field)}, not from ${quoted(rival?.field ?? '')}.`;
  return { list, warnings: isClear ? [] : [warning] };
}

function isAtStart(request: PageRequest, inputs: Input[]): boolean {
  return inputs.filter(isPosition).every((input) => {
    const value = valueOf(request, input);
    const isCounter = input.role === 'offset' || input.role === 'page';
    return value === undefined || (isCounter && countOf(value) === (firstOf(input) ?? 0));
  });
}
