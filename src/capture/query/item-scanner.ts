import { depthChange, startsValue, type Token } from '../json-tokens.js';
import { Recording } from './recording.js';

/** What a query needs of one item. */
export interface ScannedItem {
  whole?: Recording;
  /** By dotted field. */
  fields: Map<string, Recording>;
}

/** An open container that a wanted field lies in. */
interface Level {
  /** Its dotted path with a final dot; empty for the item itself. */
  prefix: string;
  isArray: boolean;
  length: number;
  key: string;
}

/** Records the wanted fields of item after item, and passes over the rest, so an item may be of any size. */
export class ItemScanner {
  private readonly wanted: Set<string>;
  private readonly parents = new Set<string>();
  private readonly levels: Level[] = [];
  /** Innermost last, so they end in reverse order. */
  private readonly recording: Recording[] = [];
  private item: ScannedItem = { fields: new Map() };
  private depth = 0;

  constructor(
    paths: readonly string[],
    private readonly keepsWhole: boolean,
  ) {
    this.wanted = new Set(paths);
    for (const path of paths)
      for (const { index } of path.matchAll(/\./g)) this.parents.add(path.slice(0, index));
  }

  get isBetweenItems(): boolean {
    return this.depth === 0;
  }

  /** Gives the item that this token completes, if it does. */
  take(token: Token): ScannedItem | undefined {
    if (this.depth === 0) this.begin(token);
    else if (this.depth === this.levels.length) this.follow(token);
    for (let at = this.recording.length - 1; at >= 0; at--) {
      if (this.recording[at]!.add(token)) this.recording.pop();
    }
    return (this.depth += depthChange(token)) === 0 ? this.item : undefined;
  }

  private begin(token: Token): void {
    this.item = { whole: this.keepsWhole ? this.record() : undefined, fields: new Map() };
    this.descend(token, '');
  }

  private follow(token: Token): void {
    const level = this.levels[this.depth - 1]!;
    if (token.name === 'keyValue') {
      level.key = token.value;
    } else if (!startsValue(token)) {
      this.levels.pop();
    } else {
      if (level.isArray) level.key = String(level.length++);
      // Comparing joined paths also finds a key that has a dot of its own, such as "@odata.id".
      const path = level.prefix + level.key;
      if (this.wanted.has(path)) this.item.fields.set(path, this.record());
      if (this.parents.has(path)) this.descend(token, `${path}.`);
    }
  }

  private descend({ name }: Token, prefix: string): void {
    if (name !== 'startObject' && name !== 'startArray') return;
    this.levels.push({ prefix, isArray: name === 'startArray', length: 0, key: '' });
  }

  private record(): Recording {
    const recording = new Recording(this.levels.map(({ key }) => key));
    this.recording.push(recording);
    return recording;
  }
}
