import { asObject, canonicalJson, type JsonObject } from '../platform/index.js';
import type { PageRequest } from './page.js';

const OTHER_ARGUMENTS = ['pathParams', 'body', 'headerParams'] as const;

/** The `pagination` of a result. */
export interface PaginationReport {
  /** The counts are absent if no list could be read. */
  pages?: number;
  items?: number;
  /** `null` if it cannot be told. */
  hasMore: boolean | null;
  /** The `query` for the next page, or the argument that `nextIn` names. */
  next?: JsonObject;
  nextIn?: (typeof OTHER_ARGUMENTS)[number];
  /** Beside `nextIn`, if the query changes too. */
  nextQuery?: JsonObject;
  total?: number;
  limit?: number;
}

/** How a result says what to send for the next page: as `next`, the whole value of the argument that changes. */
export function describeNext(
  sent: PageRequest,
  next: PageRequest | undefined,
): Pick<PaginationReport, 'next' | 'nextIn' | 'nextQuery'> {
  if (!next) return {};
  const changes = (argument: keyof PageRequest): boolean =>
    canonicalJson(next[argument] ?? {}) !== canonicalJson(sent[argument] ?? {});
  const valueOf = (argument: keyof PageRequest): JsonObject => asObject(next[argument]);
  const nextIn = OTHER_ARGUMENTS.find(changes);
  if (!nextIn) return { next: valueOf('query') };
  return { next: valueOf(nextIn), nextIn, ...(changes('query') && { nextQuery: valueOf('query') }) };
}
