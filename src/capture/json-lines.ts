import { parsesSoFar } from '../json/index.js';

// Hosts that stream events often call them JSON. Such a body is treated as if it had been declared JSON Lines.

export const JSON_LINES = 'application/x-ndjson';

/** Whether `text`, which may be only the start of a body, is several JSON values in a row. */
export function isSeveralValues(text: string, isWhole: boolean): boolean {
  // Without this, a date or a version number would pass for several numbers.
  const isDelimited = /^\s*([[{"]|\S+\r?\n)/.test(text);
  return isDelimited && !parsesSoFar(text, isWhole) && parsesSoFar(text, isWhole, 'json-lines');
}

/**
 * For a body whose first value is too long to see past. Call the result with each chunk: it says whether
 * a line has ended in `}` and the next begun with `{`, which no single JSON value allows.
 */
export function secondObjectScanner(): (chunk: Buffer) => boolean {
  let tail = '';
  return (chunk) => {
    const seam = tail + chunk.toString('latin1', 0, 3);
    tail = (tail + chunk.toString('latin1', Math.max(0, chunk.length - 3))).slice(-3);
    if (/\}\r?\n\{/.test(seam)) return true;
    for (let at = chunk.indexOf('\n{'); at !== -1; at = chunk.indexOf('\n{', at + 1)) {
      if (/\}\r?$/.test(chunk.toString('latin1', Math.max(0, at - 2), at))) return true;
    }
    return false;
  };
}
