import iconv from 'iconv-lite';
import { invalidArguments, parseJson, Problem } from '../../platform/index.js';
import { type Token, tokenizer } from '../json-tokens.js';
import type { QueryArguments } from './arguments.js';
import type { Resume } from './cursor.js';
import { ItemScanner, type ScannedItem } from './item-scanner.js';
import { PointerSeeker } from './pointer-seeker.js';
import type { Progress, ResultPage } from './result-page.js';
import { sameJson } from './same-json.js';
import { showItem } from './show-item.js';
import type { Source } from './source.js';

/** The first page reads the whole value, to count the matches. Later ones know the count, and stop when full. */
export async function queryJson(
  source: Source,
  args: QueryArguments,
  page: ResultPage,
  resume?: Resume,
): Promise<Progress> {
  const query = new JsonQuery(args, page, resume);
  for await (const tokens of tokensOf(source)) {
    if (tokens.some((token) => query.endsWith(token))) break;
  }
  const matched = resume?.counted ?? query.matched;
  const position = (resume?.position ?? 0) + page.items.length;
  return { matched, next: position < matched ? { position, counted: matched } : undefined };
}

class JsonQuery {
  matched = 0;
  private readonly pointer: string;
  private readonly fields: string[];
  private readonly conditions: [field: string, wanted: unknown][];
  private readonly seeker: PointerSeeker;
  private readonly scanner: ItemScanner;
  private stage: 'seeking' | 'array' | 'value' = 'seeking';
  private index = 0;

  constructor(
    { pointer = '', where = {}, fields = [] }: QueryArguments,
    private readonly page: ResultPage,
    private readonly resume?: Resume,
  ) {
    this.pointer = pointer;
    this.fields = fields;
    this.conditions = Object.entries(where);
    this.seeker = new PointerSeeker(pointer);
    this.scanner = new ItemScanner([...Object.keys(where), ...fields], fields.length === 0);
  }

  /** Takes the next token; true when no more are needed. */
  endsWith(token: Token): boolean {
    if (this.stage === 'seeking') {
      if (!this.seeker.arrivesAt(token)) return false;
      this.stage = token.name === 'startArray' ? 'array' : 'value';
      if (this.stage === 'array') return false;
      if (this.conditions.length > 0) {
        throw invalidArguments(
          'where filters an array, and the value at pointer is none. Set pointer to an array, such as /items; the same call without where shows the value.',
        );
      }
    }
    if (token.name === 'endArray' && this.scanner.isBetweenItems) return true;
    const item = this.scanner.take(token);
    if (!item) return false;
    this.consider(item, this.index++);
    return this.stage === 'value' || (this.resume !== undefined && this.page.isFull);
  }

  private consider(item: ScannedItem, index: number): void {
    if (!this.isMatch(item) || this.matched++ < (this.resume?.position ?? 0) || this.page.isFull) return;
    const pointer = this.stage === 'array' ? `${this.pointer}/${index}` : this.pointer;
    this.page.add(showItem(item, this.fields, pointer, this.page.capacity));
  }

  private isMatch({ fields }: ScannedItem): boolean {
    return this.conditions.every(([field, wanted]) => {
      const found = fields.get(field);
      return found !== undefined && !found.isCut && sameJson(parseJson(found.text), wanted);
    });
  }
}

async function* tokensOf(source: Source): AsyncGenerator<Token[]> {
  const decoder = iconv.getDecoder(source.media.charset as iconv.Encoding);
  const tokens = tokenizer(source.media.format);
  let offset = 0;
  const parsed = (parse: () => Token[]): Token[] => {
    try {
      return parse();
    } catch {
      throw Problem.of(
        'invalid_json_response',
        `The artifact cannot be read as JSON; the fault is before byte ${offset}. Use find, or read it with responseText.`,
      );
    }
  };
  for await (const slice of source.from(0)) {
    offset += slice.length;
    yield parsed(() => tokens.write(decoder.write(slice)));
  }
  yield parsed(() => [...tokens.write(decoder.end() ?? ''), ...tokens.end()]);
}
