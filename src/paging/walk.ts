import { createHash } from 'node:crypto';
import { canonicalJson, stringifyJson } from '../platform/index.js';
import type { Page, PageRequest, Trail } from './page.js';

// A host that goes round in circles comes back to its first pages or to recent ones.
const [FIRST_KEPT, LAST_KEPT] = [4, 124];
const REPEATED = 'The host repeated a page, so the walk ended there and the list may be short.';
const FROM_ZERO =
  'The host numbers its pages from 0, which its document does not say. Page 1 therefore comes last.';

/** Where a walk over the pages of a list stands. It is plain JSON, so that a script can keep it. */
export interface Walk {
  /** For the page that comes next. */
  request: PageRequest;
  trail?: Trail;
  /** Short digests of the requests and pages so far. */
  seen: string[];
  lastItem?: string;
  /** A page that was passed over if the host counts from 0. It is asked for at the end. */
  doubted?: PageRequest;
  /** `request` is that page, and most likely gives the first one again. */
  isCheck?: boolean;
}

/** What one page adds to a walk. */
export interface Stride {
  items: unknown[];
  hasMore: boolean | null;
  warnings: string[];
  /** Absent at the end, whether that is the list's or only the walk's. */
  walk?: Walk;
}

export function startWalk({ pathParams, query, headerParams, body }: PageRequest): Walk {
  const request = { pathParams, query, headerParams, body };
  return { request, seen: [digestOfRequest(request)] };
}

/** Takes the page that `walk.request` gave. A walk never ends short without a warning. */
export function advance(walk: Walk, page: Page): Stride {
  const { warnings, next, trail } = page;
  const given = page.items ?? [];
  // Some hosts begin a page with the item whose id they were given.
  const overlaps =
    walk.trail?.scheme === 'lastId' && given.length > 0 && digestOf(given[0]) === walk.lastItem;
  const items = overlaps ? given.slice(1) : given;
  const digest = digestOf(items);
  const isRepeat = items.length > 0 && walk.seen.includes(digest);

  if (walk.isCheck) {
    const added = isRepeat ? [] : items;
    const ending = endOf(added, (walk.trail?.seen ?? 0) + added.length, page);
    return added.length > 0 ? { ...ending, warnings: [FROM_ZERO, ...ending.warnings] } : ending;
  }
  // A document may say that pages begin at 0, for a host that takes both 0 and 1 to mean the first.
  if (isRepeat && next && walk.trail?.firstPage === 0 && walk.seen.length < FIRST_KEPT) {
    const seen = [...walk.seen, digestOfRequest(next)];
    return {
      items: [],
      hasMore: null,
      warnings,
      walk: { request: next, trail: { ...walk.trail, firstPage: 1 }, seen },
    };
  }
  if (isRepeat) return { items: [], hasMore: null, warnings: [REPEATED] };
  if (overlaps && items.length === 0) return { items, hasMore: false, warnings };
  if (next && walk.seen.includes(digestOfRequest(next)))
    return { items, hasMore: null, warnings: [...warnings, REPEATED] };

  const seen = [...walk.seen, digest, ...(next ? [digestOfRequest(next)] : [])];
  seen.splice(FIRST_KEPT, Math.max(0, seen.length - FIRST_KEPT - LAST_KEPT));
  const doubted = walk.doubted ?? page.doubted;
  const lastItem = items.length > 0 ? digestOf(items.at(-1)) : walk.lastItem;
  if (next)
    return {
      items,
      hasMore: page.hasMore,
      warnings,
      walk: { request: next, trail, seen, lastItem, doubted },
    };
  if (page.hasMore === null) return { items, hasMore: null, warnings };
  if (doubted && (trail.seen ?? 0) < (page.total ?? Infinity))
    return { items, hasMore: null, warnings, walk: { request: doubted, trail, seen, isCheck: true } };
  return endOf(items, trail.seen, page);
}

/** The host says that the list has ended. That is believed unless its own count says otherwise. */
function endOf(items: unknown[], count: number | undefined, { total, warnings }: Page): Stride {
  if (count === undefined || total === undefined || count >= total)
    return { items, hasMore: false, warnings };
  const short = `The host counts ${total} items, but its pages had ${count}. The list may have changed meanwhile, or be cut off.`;
  return { items, hasMore: null, warnings: [...warnings, short] };
}

function digestOfRequest({ pathParams, query, headerParams, body }: PageRequest): string {
  return digestOf(canonicalJson({ pathParams, query, headerParams, body }));
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(stringifyJson(value)).digest('base64url').slice(0, 12);
}
