import type { FieldPlace } from './field-place.js';
import { depthChange, startsValue, type Token } from './tokens.js';

/** An open container that a field leads into. */
interface Level {
  place: FieldPlace;
  isArray: boolean;
  length: number;
  key: string;
}

/** Follows dotted fields through the tokens of one value after another. */
export class FieldTracker {
  /** The fields that some value has had. */
  readonly found = new Set<string>();
  depth = 0;
  private startedAt = 0;
  private readonly levels: Level[] = [];

  constructor(private readonly root: FieldPlace) {}

  /** The keys and indexes that lead to the value which the last token began. */
  get keys(): string[] {
    return this.levels.slice(0, this.startedAt).map(({ key }) => key);
  }

  /** The place of the value that this token begins, if a field leads there. */
  take(token: Token): FieldPlace | undefined {
    const place = this.depth === this.levels.length ? this.placeOf(token) : undefined;
    if (place) {
      this.startedAt = this.depth;
      for (const field of place.fields) this.found.add(field);
      const isArray = token.name === 'startArray';
      if ((isArray || token.name === 'startObject') && place.leadsOn)
        this.levels.push({ place, isArray, length: 0, key: '' });
    }
    this.depth += depthChange(token);
    return place;
  }

  private placeOf(token: Token): FieldPlace | undefined {
    const level = this.levels.at(-1);
    if (!level) return this.root;
    if (token.name === 'keyValue') {
      level.key = token.value;
    } else if (!startsValue(token)) {
      this.levels.pop();
    } else if (level.isArray) {
      level.key = String(level.length);
      return level.place.item(level.length++);
    } else {
      return level.place.key(level.key);
    }
    return undefined;
  }
}
