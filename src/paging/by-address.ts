import { unescape } from 'node:querystring';
import LinkHeader from 'http-link-header';
import { PLACEHOLDER, plainPath, suffixOf } from '../catalog/index.js';
import { isJsonObject, type JsonObject } from '../platform/index.js';
import { type Envelope, type Fact, isBlank } from './envelope.js';
import { type Evidence, isFull } from './evidence.js';
import { isPosition } from './inputs.js';
import type { PageRequest, Step } from './page.js';

// An address is never fetched. Its values are put into the call that was made, so no host can send a call elsewhere.

const NEXT_ADDRESS = /^(odata|hydra)?next(page|records|results)?(link|url|uri|href|path)?$/;
const ADDRESS = /^(link|url|uri|href|path)$/;
const LOOKS_LIKE_ADDRESS = /^(https?:\/\/|\/)|\?.*=/i;

/** By the `Link` header. */
export function byLink(evidence: Evidence): Step | undefined {
  const { headers, operation, items, trail } = evidence;
  const links = parseLinks(headers.link ?? '');
  const next = links.find(({ rel }) => rel?.toLowerCase() === 'next');
  // Sentry always links to a next page, and says in `results` whether it has any.
  if (next && next.results !== 'false')
    return { scheme: 'link', hasMore: true, next: requestAt(next.uri, evidence) };
  const isPaged = links.some(({ rel }) => /^(next|prev|previous|first|last)$/i.test(rel));
  // A list of one page has no links, which counts only where the document promises them.
  const isPromised =
    operation.responseHeaders?.includes('link') && !isFull(evidence, items?.length ?? Infinity);
  return isPaged || isPromised || trail.scheme === 'link' ? { scheme: 'link', hasMore: false } : undefined;
}

/** By an address in the body, or in a header of its own. */
export function byAddress(evidence: Evidence): Step | undefined {
  const { envelope, declared, rule, trail } = evidence;
  const given = addressFields(envelope, rule.next);
  const found = given.find(({ value }) => typeof value === 'string' && LOOKS_LIKE_ADDRESS.test(value));
  if (found) return { scheme: 'address', hasMore: true, next: requestAt(found.value as string, evidence) };
  const isExpected =
    trail.scheme === 'address' || rule.next !== undefined || addressFields(declared).length > 0;
  const hasEnded = (isExpected || given.length > 0) && given.every(({ value }) => isBlank(value));
  return hasEnded ? { scheme: 'address', hasMore: false } : undefined;
}

export function addressFields(envelope: Envelope, stated?: string): Fact[] {
  if (stated !== undefined) return [envelope.at(stated) ?? []].flat();
  return envelope.facts.filter(
    ({ name, within, value }) =>
      !isJsonObject(value) &&
      (NEXT_ADDRESS.test(name) || (ADDRESS.test(name) && /next(page)?$/.test(within))),
  );
}

/** The same call with the address's values, or nothing if they are those that it had. */
function requestAt(address: string, evidence: Evidence): PageRequest | undefined {
  const { request } = evidence;
  const [, path = '', search = ''] = /^([^?#]*)(?:\?([^#]*))?/.exec(address)!;
  const linked = queryOf(search, evidence);
  const movesOn = Object.entries(linked).some(
    ([name, value]) => String(request.query?.[name]) !== String(value),
  );
  const pathParams = changedPathValues(path, evidence, movesOn);
  if (Object.keys(pathParams).length === 0)
    return movesOn ? { ...request, query: withRequired(linked, evidence) } : undefined;
  const query = movesOn ? withRequired(linked, evidence) : request.query;
  return { ...request, query, pathParams: { ...request.pathParams, ...pathParams } };
}

function queryOf(search: string, { operation, reserved }: Evidence): JsonObject {
  const pairs = new URLSearchParams(search);
  const fixed = new URLSearchParams(suffixOf(operation.path).replace(/#.*/s, ''));
  const names = [...new Set(pairs.keys())].filter(
    (name) => name && !reserved.includes(name) && !fixed.has(name),
  );
  return Object.fromEntries(
    names.map((name) => {
      const values = pairs.getAll(name);
      return [name, values.length === 1 ? values[0] : values];
    }),
  );
}

/** Other values of the call are not carried over, since some hosts refuse a filter beside a cursor. */
function withRequired(query: JsonObject, { operation, request }: Evidence): JsonObject {
  const isRequired = (name: string): boolean =>
    operation.parameters.some((one) => one.in === 'query' && one.required && one.name === name);
  return {
    ...Object.fromEntries(Object.entries(request.query ?? {}).filter(([name]) => isRequired(name))),
    ...query,
  };
}

/** Matches from the end, because a host behind a proxy may not know its own prefix. */
function changedPathValues(
  path: string,
  { operation, request, inputs }: Evidence,
  queryMovesOn: boolean,
): JsonObject {
  const template = plainPath(operation.path)
    .replace(/[?#].*/s, '')
    .split('/')
    .filter(Boolean);
  const segments = path.split('/').filter(Boolean).slice(-template.length);
  const changed: JsonObject = {};
  for (const [index, written] of template.entries()) {
    const [before = '', name, after = '', ...more] = written.split(PLACEHOLDER);
    const segment = segments[index] ?? '';
    if (segments.length < template.length || (name === undefined && segment !== written)) return {};
    if (name === undefined || more.length > 0) continue;
    if (!segment.startsWith(before) || !segment.endsWith(after)) return {};
    const value = unescape(segment.slice(before.length, segment.length - after.length));
    // Where the query turns the page, another value in the path is only another name for the same thing.
    const mayChange = !queryMovesOn || inputs.some((input) => input.name === name && isPosition(input));
    if (mayChange && value !== String(request.pathParams?.[name])) changed[name] = value;
  }
  return changed;
}

function parseLinks(header: string): LinkHeader.Reference[] {
  try {
    return LinkHeader.parse(header).refs;
  } catch {
    // A broken header says nothing of pages, and is no reason to lose the body.
    return [];
  }
}
