import { depthChange, type Token } from '../json-tokens.js';
import { HEAD_BYTES } from '../reference.js';

const MARKS: Partial<Record<Token['name'], string>> = {
  startObject: '{',
  endObject: '}',
  startArray: '[',
  endArray: ']',
  startString: '"',
  endString: '"',
};

/** The tokens of one value, or of its start if it is larger than any reply. Most are never spelled out. */
export class Recording {
  isCut = false;
  private readonly tokens: Token[] = [];
  private depth = 0;
  private length = 0;

  /** `keys` lead from the item to this value. */
  constructor(readonly keys: readonly string[]) {}

  /** True once the value is complete. */
  add(token: Token): boolean {
    if (!this.isCut) {
      this.length += 1 + ('value' in token && typeof token.value === 'string' ? token.value.length : 0);
      // A string may come a character at a time, and then counts up to twice its length.
      this.isCut = this.length > HEAD_BYTES;
      if (!this.isCut) this.tokens.push(token);
    }
    return (this.depth += depthChange(token)) === 0;
  }

  /** Compact JSON, with each number as it was written. */
  get text(): string {
    let text = '';
    let follows = false;
    for (const token of this.tokens) {
      const change = depthChange(token);
      if (follows && change >= 0) text += ',';
      text += spell(token);
      follows = change <= 0 && token.name !== 'keyValue' && token.name !== 'stringChunk';
    }
    return text;
  }
}

function spell(token: Token): string {
  if (token.name === 'keyValue') return `${JSON.stringify(token.value)}:`;
  if (token.name === 'stringChunk') return JSON.stringify(token.value).slice(1, -1);
  return 'value' in token ? String(token.value) : MARKS[token.name]!;
}
