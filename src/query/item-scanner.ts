import { FieldPlace, FieldTracker, Selector, type Token } from '../json/index.js';
import { Recording } from './recording.js';

/** Records the wanted fields of item after item, and passes over the rest, so an item may be of any size. */
export class ItemScanner {
  private readonly tracker: FieldTracker;
  private parts: { rank: number; recording: Recording }[] = [];
  private open?: { depth: number; take(token: Token): void };

  /** With no fields, it records the whole item. */
  constructor(private readonly fields: readonly string[]) {
    this.tracker = new FieldTracker(FieldPlace.root(fields));
  }

  get isBetweenItems(): boolean {
    return this.tracker.depth === 0;
  }

  /** What is kept of the latest item, in the order of the fields. */
  get recordings(): Recording[] {
    return this.parts.toSorted((a, b) => a.rank - b.rank).map(({ recording }) => recording);
  }

  get missing(): string[] {
    return this.fields.filter((field) => !this.tracker.found.has(field));
  }

  /** True if this token completes an item. */
  take(token: Token): boolean {
    const { depth } = this.tracker;
    if (depth === 0) this.parts = [];
    const place = this.tracker.take(token);
    if (place && !this.open) this.begin(token, place, depth);
    this.open?.take(token);
    if (this.open?.depth === this.tracker.depth) this.open = undefined;
    return this.isBetweenItems;
  }

  private begin(token: Token, place: FieldPlace, depth: number): void {
    const isWanted = this.fields.length === 0 || place.fields.length > 0;
    if (!isWanted && !(token.name === 'startArray' && place.passesThrough)) return;
    const recording = new Recording(this.tracker.keys);
    this.parts.push({ rank: place.rank, recording });
    const record = (kept: Token): void => void recording.add(kept);
    const selector = isWanted ? undefined : new Selector(place, record);
    this.open = { depth, take: selector ? (next) => selector.take(next) : record };
  }
}
