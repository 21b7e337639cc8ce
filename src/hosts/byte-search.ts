const SAMPLE_BYTES = 8;
// Below this step, looking at samples is slower than the native search.
const MIN_STEP = 12;
const TABLE_SHIFT = 16;

/**
 * Gives a test for whether bytes hold any of the patterns. Where all are long, it looks at one sample every
 * few dozen bytes: an occurrence must cover one of them, so most inputs are ruled out without a search.
 */
export function searchForAny(patterns: readonly Buffer[]): (bytes: Buffer) => boolean {
  const search = (bytes: Buffer): boolean => patterns.some((pattern) => bytes.includes(pattern));
  const step = Math.min(...patterns.map(({ length }) => length)) - SAMPLE_BYTES + 1;
  if (step < MIN_STEP) return search;

  const hashes = new Set<number>();
  for (const view of patterns.map(viewOf)) for (let at = 0; at < step; at++) hashes.add(hashAt(view, at));
  // Far quicker to ask than the set.
  const table = new Uint8Array(2 ** (32 - TABLE_SHIFT));
  for (const hash of hashes) table[hash >>> TABLE_SHIFT] = 1;

  return (bytes) => {
    const view = viewOf(bytes);
    for (let at = 0, last = bytes.length - SAMPLE_BYTES; at <= last; at += step) {
      const hash = hashAt(view, at);
      if (table[hash >>> TABLE_SHIFT] === 1 && hashes.has(hash)) return search(bytes);
    }
    return false;
  };
}

function viewOf({ buffer, byteOffset, length }: Buffer): DataView {
  return new DataView(buffer, byteOffset, length);
}

function hashAt(view: DataView, at: number): number {
  return Math.imul(view.getInt32(at) ^ Math.imul(view.getInt32(at + 4), 0x9e3779b1), 0x85ebca6b);
}
