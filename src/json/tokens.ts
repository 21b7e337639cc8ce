import { isMany, none } from 'stream-chain/core';
import { jsonParser, type Token } from 'stream-json/core/parser.js';
import { MIB } from '../../config/index.js';

export type { Token };

const MAX_DEPTH = 512;

/** Takes JSON text piece by piece. Both methods throw when it does not parse. */
export interface Tokenizer {
  write(text: string): Token[];
  end(): Token[];
}

/**
 * Strings come in chunks, so that one huge value takes no more memory than many small ones, and
 * numbers come as their digits. JSON Lines read as one array.
 */
export function tokenizer(format: string, maxDepth = MAX_DEPTH): Tokenizer {
  const isLines = format === 'json-lines';
  const parse = jsonParser({
    packStrings: false,
    streamKeys: false,
    streamNumbers: false,
    jsonStreaming: isLines,
    maxDepth,
    maxPackedLength: MIB,
  });
  let opening: Token | undefined = isLines ? { name: 'startArray' } : undefined;
  const tokensOf = (input: string | typeof none): Token[] => {
    const output = parse(input as string);
    const tokens = isMany(output) ? (output.values as Token[]) : [];
    if (opening) tokens.unshift(opening);
    opening = undefined;
    return tokens;
  };
  return {
    write: tokensOf,
    end: () => (isLines ? [...tokensOf(none), { name: 'endArray' }] : tokensOf(none)),
  };
}

/** Whether `text` is JSON, or the start of some if it is not whole. */
export function parsesSoFar(text: string, isWhole: boolean, format = 'json'): boolean {
  const tokens = tokenizer(format, text.length);
  try {
    tokens.write(text);
    if (isWhole) tokens.end();
    return true;
  } catch {
    return false;
  }
}

/** How a token changes the nesting, where a string counts as a level of its own. */
export function depthChange({ name }: Token): number {
  if (name === 'startObject' || name === 'startArray' || name === 'startString') return 1;
  return name === 'endObject' || name === 'endArray' || name === 'endString' ? -1 : 0;
}

export function startsValue(token: Token): boolean {
  return token.name !== 'keyValue' && token.name !== 'stringChunk' && depthChange(token) >= 0;
}
