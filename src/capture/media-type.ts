import { parse } from 'content-type';
import iconv from 'iconv-lite';
import { LRUCache } from 'lru-cache';
import { extension } from 'mime-types';

export const UTF8 = 'utf-8';

export interface MediaType {
  format: 'json' | 'json-lines' | 'text' | 'binary';
  charset: string;
}

const JSON_TYPE = /[/+](x-)?json$/;
const JSON_LINES_TYPE = /[/+](x-)?(ndjson|jsonl|jsonlines|json-lines)$/;
const TEXT_TYPE =
  /^text\/|[/+](x-)?(xml|yaml|toml|csv|sql|graphql|javascript|ecmascript|json-seq|www-form-urlencoded|sh)$/;
const UTF8_OR_SUBSET = /^(utf-?8|(us-)?ascii)$/;

// A host has a handful of content types, and each response asks.
const known = new LRUCache<string, MediaType>({ max: 200, memoMethod: (header) => classify(header) });

/** How to read a body. One that declares no type is taken for text. */
export function mediaTypeOf(contentType = 'text/plain'): MediaType {
  return known.memo(contentType);
}

/** For a body that declares no type. The start of a longer one may end inside a character. */
export function looksLikeText(bytes: Buffer, isWhole: boolean): boolean {
  try {
    return !new TextDecoder(UTF8, { fatal: true }).decode(bytes, { stream: !isWhole }).includes('\0');
  } catch {
    return false;
  }
}

/** Drops a byte order mark. */
export function decode(bytes: Buffer, { charset }: MediaType): string {
  return iconv.decode(bytes, charset);
}

/** The longest start of `text` that has at most `maxBytes` in UTF-8. */
export function cutText(text: string, maxBytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

function classify(header: string): MediaType {
  const { type, parameters } = parse(header, { comma: true });
  const declared = parameters.charset?.toLowerCase() ?? UTF8;
  const charset = UTF8_OR_SUBSET.test(declared) || !iconv.encodingExists(declared) ? UTF8 : declared;
  if (JSON_LINES_TYPE.test(type)) return { format: 'json-lines', charset };
  if (JSON_TYPE.test(type)) return { format: 'json', charset };
  // A charset marks a vendor's own type as text. Some servers add one to PDFs and images too.
  const isText = TEXT_TYPE.test(type) || (parameters.charset !== undefined && !extension(type));
  return { format: isText ? 'text' : 'binary', charset };
}
