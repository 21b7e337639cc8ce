import { unescape } from 'node:querystring';

// A rule that restricts must hold however the host reads a name or a value, so it compares them in a folded form.

const MAX_DECODINGS = 3;
const IS_PLAIN = /^[a-z][a-z\d_-]*$/;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?$|^0x[\da-f]+$/;

/** Without letter case, escapes, look-alike characters and the space around it. */
export function folded(text: string): string {
  if (IS_PLAIN.test(text)) return text;
  let decoded = text;
  for (let round = 0; round < MAX_DECODINGS && decoded.includes('%'); round++) decoded = unescape(decoded);
  return decoded
    .normalize('NFKD')
    .replace(/[\p{M}\p{Default_Ignorable_Code_Point}]/gu, '')
    .toUpperCase()
    .toLowerCase()
    .trim();
}

/** What a host may take a folded value for: itself, a number by its value, or each item of a list. */
export function readingsOf(value: string): string[] {
  if (IS_PLAIN.test(value)) return [value];
  const pieces = [value, ...value.split(/[,;|\s\0]+/)].flatMap((piece) => [
    piece,
    piece.replace(/\.(json|xml|git)$|\.+$/, ''),
  ]);
  return [...new Set([...pieces, ...pieces.map(byNumericValue)])];
}

export function byNumericValue(value: string): string {
  if (/^\+?\d+$/.test(value)) return value.replace(/^\+?0*(?=\d)/, '');
  return NUMBER.test(value) ? String(Number(value)) : value;
}

/** The keys that a name may stand for: `User[0][full_name]` is `user`, then `fullname`. */
export function keysOf(name: string): string[] {
  return folded(name)
    .split(/[.[\]]+/)
    .map((key) => key.replace(/[-_\s+]/g, ''))
    .filter((key) => !/^\d*$/.test(key));
}
