import { createHash } from 'node:crypto';
import { KIB, MIB } from '../../config/index.js';

export const SIZES = {
  full: { companies: 5, runs: 100, steps: 20_000, kills: 50, restarts: 10, minutes: 20 },
  small: { companies: 2, runs: 20, steps: 2000, kills: 6, restarts: 2, minutes: 6 },
};

export type Size = (typeof SIZES)['full'];

/** Small enough that leases lapse and quotas fill many times in one soak. */
export const LIMITS = {
  leaseMs: 3000,
  stallMs: 2000,
  smallCaptureBytes: 24 * KIB,
  captureBytes: 320 * KIB,
  runCaptureBudgetBytes: 2 * MIB,
  companyCaptureBytes: 4 * MIB,
  capturesPerCompany: 2,
};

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
