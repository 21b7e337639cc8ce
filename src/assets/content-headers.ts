import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import { extension } from 'mime-types';
import parseRange from 'range-parser';
import type { Asset } from './asset.entity.js';
import type { ByteRange } from './stores/asset-store.js';

const UNSATISFIABLE = -1;

/** An asset is untrusted, so a browser is told in every way to save it and never to run it. */
export function contentHeaders(asset: Asset, range?: ByteRange): OutgoingHttpHeaders {
  const { byteSize, contentType } = asset;
  return {
    'content-type': contentType,
    'content-length': range ? range.end - range.start : byteSize,
    ...(range && { 'content-range': `bytes ${range.start}-${range.end - 1}/${byteSize}` }),
    'accept-ranges': 'bytes',
    etag: etagOf(asset),
    'cache-control': 'private, no-store',
    'content-disposition': `attachment; filename*=UTF-8''${encodedName(asset)}`,
    'content-security-policy': "sandbox; default-src 'none'",
    'cross-origin-resource-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
  };
}

export function isCached(asset: Asset, headers: IncomingHttpHeaders): boolean {
  const tags = headers['if-none-match']?.split(',').map((tag) => tag.trim().replace(/^W\//, '')) ?? [];
  return tags.includes('*') || tags.includes(etagOf(asset));
}

/** `undefined` means all of it. HTTP lets a server answer so to a malformed header, and to several ranges. */
export function requestedRange(
  asset: Asset,
  headers: IncomingHttpHeaders,
): ByteRange | 'unsatisfiable' | undefined {
  const { range, 'if-range': validator = etagOf(asset) } = headers;
  if (!range || !/^bytes=/i.test(range) || validator !== etagOf(asset)) return undefined;
  // The parser refuses a suffix that is longer than the asset, which HTTP reads as all of it.
  const clamped = range.replace(/(?<=[=,] ?-)\d+/g, (suffix) =>
    String(Math.min(Number(suffix), asset.byteSize)),
  );
  const ranges = parseRange(asset.byteSize, clamped, { combine: true });
  if (ranges === UNSATISFIABLE) return 'unsatisfiable';
  if (typeof ranges === 'number' || ranges.length > 1) return undefined;
  return { start: ranges[0]!.start, end: ranges[0]!.end + 1 };
}

/** A snapshot has no name of its own, so it is named for its id and its type. */
function encodedName({ id, fileName, contentType }: Asset): string {
  const name = fileName ?? `${id}.${extension(contentType) || 'bin'}`;
  return encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
}

function etagOf({ sha256 }: Asset): string {
  return `"${sha256}"`;
}
