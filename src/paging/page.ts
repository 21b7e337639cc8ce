import type { JsonObject } from '../platform/index.js';

/** The arguments of a call that can say which page it wants. */
export interface PageRequest {
  pathParams?: JsonObject;
  query?: JsonObject;
  headerParams?: JsonObject;
  body?: unknown;
}

export interface PageResponse {
  /** By lower-case name. */
  headers: Readonly<Record<string, string>>;
  /** Parsed. Absent if it is not JSON, or too large to hold. */
  body?: unknown;
}

export type Scheme = 'link' | 'address' | 'cursor' | 'lastId' | 'offset' | 'page';

/** What one scheme makes of a response. */
export interface Step {
  scheme: Scheme;
  /** `null` beside `next` means that only asking for it will tell. */
  hasMore: boolean | null;
  next?: PageRequest;
  /** A page that this step passes over if the host counts from 0, which nothing has ruled out. */
  doubted?: PageRequest;
  /** The number of the list's first page. */
  firstPage?: number;
}

/** What the earlier pages of a walk have shown. */
export interface Trail {
  scheme?: Scheme;
  firstPage?: number;
  itemsField?: string;
  /** The items so far, if the walk began at the start of the list. */
  seen?: number;
  /** The most items that a page has had. */
  fullPage: number;
}

/** What a response says of the list that it is a page of. */
export interface Page extends Partial<Step> {
  /** Absent if the response has no list. */
  items?: unknown[];
  /** Empty for a response that is itself the list. */
  itemsField?: string;
  hasMore: boolean | null;
  total?: number;
  /** False if neither the operation nor the response has a sign of paging. */
  isPaged: boolean;
  warnings: string[];
  /** To be given along with the response to `next`. */
  trail: Trail;
}
