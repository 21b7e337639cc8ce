import { createHash } from 'node:crypto';

/** Seeded choices. Each step has its own dice, so the order in which steps happen changes none of them. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: string) {}

  between(low: number, high: number) {
    const fraction =
      createHash('sha256').update(`${this.seed} ${this.throws++}`).digest().readUInt32BE() / 2 ** 32;
    return low + Math.floor(fraction * (high - low));
  }

  chance(percent: number) {
    return this.between(0, 100) < percent;
  }

  oneOf<Item>(items: Item[]): Item | undefined {
    return items[this.between(0, items.length)];
  }

  weighted<Name extends string>(weights: Record<Name, number>): Name {
    return this.oneOf(Object.entries<number>(weights).flatMap(([name, weight]) => Array(weight).fill(name)));
  }
}
