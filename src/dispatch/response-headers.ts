import LinkHeader from 'http-link-header';
import type { Pagination, SecretMask } from '../hosts/index.js';
import type { JsonObject } from '../platform/index.js';

type Headers = Readonly<Record<string, string>>;

const TOTALS = ['x-total-count', 'x-total', 'total-count', 'x-pagination-total-count'];

/** What `Link` and a total count say. `setByHatchway` are the query names that a call must not send. */
export function standardPagination(headers: Headers, setByHatchway: string[]): Pagination | undefined {
  const total = TOTALS.map((name) => headers[name]).find((count) => count && /^\d{1,15}$/.test(count));
  const links = headers.link === undefined ? [] : parseLinks(headers.link);
  const next = links.find(({ rel }) => rel?.toLowerCase() === 'next');
  const isPaged = links.some(({ rel }) => /^(next|prev|previous|first|last)$/i.test(rel));
  if (!isPaged && total === undefined) return undefined;
  return {
    ...(next && { next: queryOf(next.uri, setByHatchway) }),
    ...(isPaged && { hasMore: next !== undefined }),
    ...(total !== undefined && { total: Number(total) }),
  };
}

export function maskedPagination(pagination: Pagination, mask: SecretMask): Pagination {
  if (!pagination.next) return pagination;
  const masked = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(masked) : typeof value === 'string' ? mask.mask(value) : value;
  const pairs = Object.entries(pagination.next).map(([name, value]) => [mask.mask(name), masked(value)]);
  return { ...pagination, next: Object.fromEntries(pairs) as JsonObject };
}

function parseLinks(header: string): LinkHeader.Reference[] {
  try {
    return LinkHeader.parse(header).refs;
  } catch {
    // A broken header says nothing of pages, and is no reason to lose the body.
    return [];
  }
}

function queryOf(link: string, omitted: string[]): JsonObject {
  const pairs = new URLSearchParams(/\?([^#]*)/.exec(link)?.[1]);
  const names = [...new Set(pairs.keys())].filter((name) => !omitted.includes(name));
  return Object.fromEntries(
    names.map((name) => {
      const values = pairs.getAll(name);
      return [name, values.length === 1 ? values[0] : values];
    }),
  );
}
