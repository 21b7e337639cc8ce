import { type BeforeApplicationShutdown, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Problem } from '../errors/index.js';

interface Pending {
  work?: Promise<unknown>;
  hurry?: () => void;
}

/** Holds the shutdown until the work in flight is done, whether or not its caller is still connected. */
@Injectable()
export class Shutdown implements OnModuleDestroy, BeforeApplicationShutdown {
  private readonly inFlight = new Set<Pending>();
  private hasBegun = false;

  assertNotBegun(): void {
    if (this.hasBegun) {
      throw Problem.of('shutting_down', 'This process is stopping. Repeat the call with the same call id.');
    }
  }

  /** `hurry` is called when the shutdown begins, for work that can be given up safely. */
  async waitFor<Result>(work: Promise<Result>, hurry?: () => void): Promise<Result> {
    const pending: Pending = { work, hurry };
    this.inFlight.add(pending);
    try {
      return await work;
    } finally {
      this.inFlight.delete(pending);
      // The tables that a busy set has outgrown keep their entries until a full collection, and so would keep every call.
      pending.work = pending.hurry = undefined;
    }
  }

  async drained(): Promise<void> {
    while (this.inFlight.size > 0) await Promise.allSettled([...this.inFlight].map(({ work }) => work!));
  }

  onModuleDestroy(): void {
    this.hasBegun = true;
    for (const { hurry } of this.inFlight) hurry?.();
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.drained();
  }
}
