import { KIB } from '../../../config/index.js';
import { type BodyResult, type BodyUse, mediaTypeOf } from '../../capture/index.js';
import type { HostCredential, HostResponse, Pagination, SecretMask } from '../../hosts/index.js';
import {
  describeNext,
  type Page,
  type PageRequest,
  pagingOf,
  readPage,
  type Trail,
} from '../../paging/index.js';
import { isJsonObject, parseJson, RawJson } from '../../platform/index.js';
import type { HostRequest } from '../host-request.js';
import type { HostResult } from '../host-result.js';

// What a response says of its pages stands before or after its items.
const EDGE_LENGTH = 4 * KIB;
const PAGING_WORD = /(next|more|cursor|token|continu|marker|offset|total|page|last|truncated)[\w.-]{0,30}"/i;
const UNREAD =
  'The response was not read for a next page, being too large or not JSON, so there may be more.';
const NO_WAY_ON = 'The host says that there is more, but not how to ask for it.';

/** The use of a response that is one page of a walk. The walk is given the page, and makes the `pagination` itself. */
export type PageUse = BodyUse & { walk?: { trail?: Trail; take(page: Page): void } };

interface Answer {
  response: HostResponse;
  body: BodyResult;
  credential: HostCredential;
  mask: SecretMask;
}

/** Gives the result of one successful request its `pagination`, if there is a sign of paging. */
export function addPagination(
  result: HostResult,
  request: HostRequest,
  answer: Answer,
  { walk }: PageUse,
): void {
  const { host, operation, args } = request;
  const { headers } = answer.response;
  const body = operation.isWrite ? undefined : bodyOf(request, answer, walk !== undefined);
  const adapted = host.adapter.pagination?.(headers, args.query ?? {});
  const isUnread = body === undefined && result.artifact !== undefined && pagingOf(operation) !== undefined;
  if (body === undefined && !walk && !adapted && !isUnread && !hasPagingHeader(headers)) return;

  const reserved = Object.keys(answer.credential.query ?? {});
  const page = withAdapted(
    readPage(operation, args, { headers, body }, { trail: walk?.trail, reserved }),
    adapted,
    args,
  );
  page.next &&= maskedRequest(page.next, answer.mask);
  if (walk) return walk.take(page);
  if (!page.isPaged && !adapted && !isUnread) return;

  const { items, hasMore, next, total } = page;
  result.pagination = {
    ...(items && { pages: 1, items: items.length }),
    hasMore,
    ...describeNext(args, next),
    total,
    limit: adapted?.limit,
  };
  const warnings = isUnread && !next && hasMore === null ? [UNREAD] : page.warnings;
  if (warnings.length > 0 && !operation.isWrite) result.warnings = [...(result.warnings ?? []), ...warnings];
}

/** An adapter knows its host, so it has the last word. */
function withAdapted(page: Page, adapted: Pagination | undefined, sent: PageRequest): Page {
  const { next: query, hasMore, total = page.total } = adapted ?? {};
  if (!query && hasMore === undefined) return { ...page, total };
  const next = query ? { ...sent, query } : hasMore ? page.next : undefined;
  if (hasMore && !next) return { ...page, total, hasMore: null, warnings: [NO_WAY_ON] };
  return { ...page, total, next, hasMore: hasMore ?? true, doubted: undefined, warnings: [] };
}

/** Most responses are no page of anything, and are spared the parsing. */
function bodyOf({ operation }: HostRequest, { response, body }: Answer, isWalk: boolean): unknown {
  const { data, contentType } = body.fields as { data?: unknown; contentType: string | null };
  const { format } = mediaTypeOf(contentType ?? undefined);
  const isLikely = isWalk || pagingOf(operation) !== undefined || hasPagingHeader(response.headers);
  if (data === null && isLikely) return null;
  // Some hosts label their JSON as text.
  if (format === 'binary' || (format !== 'json' && !isLikely) || body.fields.responseText) return undefined;
  const text = data instanceof RawJson ? data.text : typeof data === 'string' ? data : body.storedText?.();
  if (text === undefined || (!isLikely && !hasPagingWord(text))) return undefined;
  try {
    return format === 'json-lines'
      ? text
          .split('\n')
          .filter((line) => line.trim())
          .map((line) => parseJson(line))
      : parseJson(text);
  } catch {
    return undefined;
  }
}

function hasPagingHeader(headers: HostResponse['headers']): boolean {
  return Object.keys(headers).some((name) => /^link$|total|next|content-range/.test(name));
}

function hasPagingWord(text: string): boolean {
  if (!/^\s*\{/.test(text)) return false;
  return (
    PAGING_WORD.test(text.slice(0, EDGE_LENGTH)) ||
    (text.length > EDGE_LENGTH && PAGING_WORD.test(text.slice(-EDGE_LENGTH)))
  );
}

/** A header's values are not masked until here. */
function maskedRequest(
  { pathParams, query, headerParams, body }: PageRequest,
  mask: SecretMask,
): PageRequest {
  const masked = (value: unknown): unknown => {
    if (typeof value === 'string') return mask.mask(value);
    if (Array.isArray(value)) return value.map(masked);
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, field]) => [mask.mask(name), masked(field)]));
  };
  return masked({ pathParams, query, headerParams, body }) as PageRequest;
}
