import { performance } from 'node:perf_hooks';
import { Problem } from '../platform/index.js';

/** Keeps a reservation marked as running, and so its slot taken, for as long as this process works on it. */
export class Lease {
  private readonly loss = new AbortController();
  private readonly timer: NodeJS.Timeout;
  private renewedAt = performance.now();

  constructor(
    readonly id: string,
    private readonly leaseMs: number,
    /** Gives false for a lease that has already lapsed. */
    private readonly renew: () => Promise<boolean>,
  ) {
    this.timer = setInterval(() => void this.keepAlive(), leaseMs / 3).unref();
  }

  /** Aborted once the slot may belong to another capture; the work must stop. */
  get lost(): AbortSignal {
    return this.loss.signal;
  }

  stopRenewing(): void {
    clearInterval(this.timer);
  }

  private async keepAlive(): Promise<void> {
    const askedAt = performance.now();
    if (askedAt - this.renewedAt > this.leaseMs) return this.lose();
    try {
      if (await this.renew()) this.renewedAt = askedAt;
      else this.lose();
    } catch {
      // The database may be back before the lease lapses.
    }
  }

  private lose(): void {
    this.stopRenewing();
    this.loss.abort(
      Problem.of('api_response_storage_failed', 'The capture lost its slot, so nothing was stored.'),
    );
  }
}
