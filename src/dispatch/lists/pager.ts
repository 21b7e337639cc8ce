import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../../config/index.js';
import { Catalog } from '../../catalog/index.js';
import { Selection } from '../../json/index.js';
import { advance, type Page, startWalk, type Stride, type Walk } from '../../paging/index.js';
import { asObject, Clock, stringifyJson } from '../../platform/index.js';
import type { ToolCall } from '../../tools/index.js';
import type { CallApiArguments } from '../call-api.dto.js';
import { assertCallable } from '../call-rules.js';
import type { HostRequest } from '../host-request.js';
import type { HostResult } from '../host-result.js';
import { assertReadOptionsFit } from '../read-options.js';
import { RequestPath } from '../request-path.js';
import type { PageUse } from './page-of-response.js';

const TOO_MANY_REQUESTS = 429;
const MAX_WAITS = 5;
const MAX_WAIT_MS = 120_000;

/** One page of a walk. */
export interface FetchedPage extends Stride {
  /** That of the page's own request. If it is not `ok`, the page has no items and `walk` is where it was. */
  result: HostResult;
  /** Absent if Hatchway answered the call itself. */
  request?: HostRequest;
  /** Absent if no list could be read from the response. */
  itemsField?: string;
  total?: number;
}

/** Fetches a list page by page. Each page is a request of its own, which passes every check. */
@Injectable()
export class Pager {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly catalog: Catalog,
    private readonly clock: Clock,
    private readonly path: RequestPath,
  ) {}

  /** The page at which `walk` stands, by default the one that `args` ask for. Throws a refusal, as the request path does. */
  async fetch(call: ToolCall, args: CallApiArguments, walk: Walk = startWalk(args)): Promise<FetchedPage> {
    const operation = this.catalog.findFor(call, args.operationId, args.host);
    assertCallable(operation);
    assertReadOptionsFit(operation, { ...args, pages: 1 });

    const maxBytes = this.settings.limits.sensitiveResponseBytes;
    for (let waits = 0; ; waits++) {
      let page: Page | undefined;
      let request: HostRequest | undefined;
      const use: PageUse = {
        as: 'inline',
        maxBytes,
        walk: { trail: walk.trail, take: (read) => (page = read) },
      };
      const result = await this.path.perform(
        call,
        { ...args, ...walk.request },
        {
          use,
          present: (shown, sent) => {
            request = sent;
            return shown;
          },
        },
      );
      if (result.ok) return { result, request, ...strideOf(walk, page, result, maxBytes) };
      const waitMs = waits < MAX_WAITS ? this.waitAskedBy(result) : undefined;
      if (waitMs === undefined || !(await waited(waitMs, call.signal)))
        return { result, request, items: [], hasMore: true, warnings: [], walk };
    }
  }

  private waitAskedBy({ status, headers }: HostResult): number | undefined {
    const retryAfter = status === TOO_MANY_REQUESTS ? headers?.['retry-after'] : undefined;
    if (retryAfter === undefined) return undefined;
    const waitMs = /^\d+(\.\d+)?$/.test(retryAfter)
      ? 1000 * Number(retryAfter)
      : Date.parse(retryAfter) - this.clock.now();
    return waitMs <= MAX_WAIT_MS ? Math.max(0, waitMs) : undefined;
  }
}

/** The fields of `select` for the items of a page. They may also be written from the response's root, as for one call. */
export function selectionFor(select: readonly string[], { items, itemsField }: FetchedPage): Selection {
  const prefix = `${itemsField}.`;
  const isOwnField =
    !itemsField || items.some((item) => Object.hasOwn(asObject(item), itemsField.split('.')[0]!));
  return new Selection(
    select.map((field) => (!isOwnField && field.startsWith(prefix) ? field.slice(prefix.length) : field)),
  );
}

/** A page's items as a JSON array, cut down to the fields of `select`. */
export async function itemsJson(page: FetchedPage, select: readonly string[] = []): Promise<string> {
  const json = stringifyJson(page.items);
  return select.length > 0 ? selectionFor(select, page).of(json) : json;
}

function strideOf(
  walk: Walk,
  page: Page | undefined,
  result: HostResult,
  maxBytes: number,
): Omit<FetchedPage, 'result'> {
  if (page && (page.items || (page.next && isHeld(result)))) {
    const stride = advance(walk, page);
    const warnings = [...(result.warnings ?? []), ...stride.warnings];
    return { ...stride, warnings, itemsField: page.itemsField ?? '', total: page.total };
  }
  const warning = result.artifact
    ? `A page is not JSON of at most ${maxBytes} bytes, so the walk ended there. Ask for smaller pages.`
    : 'A response has no list of items, so the walk ended there and the list may be short.';
  return { items: [], hasMore: null, warnings: [warning] };
}

/** An object that leaves its empty list out is a page. Text, or a body that was too large to read, is none. */
function isHeld({ data, artifact }: HostResult): boolean {
  return !artifact && typeof data !== 'string';
}

/** False if the caller hung up meanwhile. */
function waited(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}
