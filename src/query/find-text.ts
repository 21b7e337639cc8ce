import iconv from 'iconv-lite';
import { decode, UTF8, boundaryAtOrBefore } from '../capture/index.js';
import type { Progress, ResultPage, Resume } from './result-page.js';
import type { Source } from './source.js';

const CONTEXT_BYTES = 80;
// A context spans four radii, and JSON may spell one byte with six.
const PAGE_BYTES_PER_RADIUS = 32;
// Lets a context move out to the edge of a code point.
const SLACK_BYTES = 4;

interface Match {
  offsetBytes: number;
  context: string;
}

/** Stops at the first match that the page has no room for, so the count is known only on the last page. */
export async function findText(
  source: Source,
  text: string,
  page: ResultPage,
  resume?: Resume,
): Promise<Progress> {
  const needle = iconv.encode(text, source.media.charset as iconv.Encoding);
  // What a charset cannot spell does not occur in it, but would be encoded as "?".
  if (source.media.charset !== UTF8 && decode(needle, source.media) !== text) return { matched: 0 };
  const radius = Math.min(CONTEXT_BYTES, Math.floor(page.capacity / PAGE_BYTES_PER_RADIUS));
  let counted = resume?.counted ?? 0;
  for await (const match of matches(source, needle, resume?.position ?? 0, radius)) {
    if (!page.add(JSON.stringify(match))) return { next: { position: match.offsetBytes, counted } };
    counted++;
  }
  return { matched: counted };
}

async function* matches(source: Source, needle: Buffer, from: number, radius: number): AsyncGenerator<Match> {
  const margin = radius + SLACK_BYTES;
  let held = Buffer.alloc(0);
  let heldFrom = Math.max(0, from - margin);
  let next = from - heldFrom;
  for await (const chunk of source.from(heldFrom)) {
    held = Buffer.concat([held, chunk]);
    // A match nearer the end than this waits for the next chunk, which has the rest of it or of its context.
    const lastStart = held.length - needle.length - (heldFrom + held.length < source.byteSize ? margin : 0);
    for (let at = held.indexOf(needle, next); at !== -1 && at <= lastStart; at = held.indexOf(needle, next)) {
      const end = at + Math.min(needle.length, 2 * radius) + radius;
      yield { offsetBytes: heldFrom + at, context: textBetween(source, held, Math.max(0, at - radius), end) };
      next = at + needle.length;
    }
    next = Math.max(next, lastStart + 1);
    const dropped = Math.max(0, Math.min(next - margin, held.length));
    held = held.subarray(dropped);
    heldFrom += dropped;
    next -= dropped;
  }
}

function textBetween({ media }: Source, bytes: Buffer, start: number, end: number): string {
  if (media.charset !== UTF8) return decode(bytes.subarray(start, end), media);
  return bytes.toString('utf8', boundaryAtOrBefore(bytes, start), boundaryAtOrBefore(bytes, end));
}
