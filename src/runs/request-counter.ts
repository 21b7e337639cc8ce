import { Injectable } from '@nestjs/common';
import type { ThrottlerStorage } from '@nestjs/throttler';
import { LRUCache } from 'lru-cache';
import { Clock } from '../platform/index.js';

/** The throttler's storage, as fixed windows: its stock one scans every hit in the window on each request. */
@Injectable()
export class RequestCounter implements ThrottlerStorage {
  private readonly windows = new LRUCache<string, { hits: number; endsAt: number }>({ max: 100_000 });

  constructor(private readonly clock: Clock) {}

  async increment(key: string, ttl: number, limit: number): ReturnType<ThrottlerStorage['increment']> {
    const now = this.clock.now();
    let window = this.windows.get(key);
    if (!window || window.endsAt <= now) this.windows.set(key, (window = { hits: 0, endsAt: now + ttl }));
    const totalHits = ++window.hits;
    const seconds = Math.ceil((window.endsAt - now) / 1000);
    return { totalHits, isBlocked: totalHits > limit, timeToExpire: seconds, timeToBlockExpire: seconds };
  }

  /** Counts against the requests that follow in this window. */
  charge(key: string, hits: number): void {
    const window = this.windows.get(key);
    if (window) window.hits += hits;
  }
}
