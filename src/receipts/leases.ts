import {
  type BeforeApplicationShutdown,
  Inject,
  Injectable,
  Logger,
  type OnModuleInit,
} from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { describeError, Shutdown } from '../platform/index.js';
import { ReceiptStore } from './receipt-store.js';
import type { Reservation } from './receipt.js';

const BEATS_PER_LEASE = 3;
const MAX_RETRIES = 120;

/** Keeps this process's pending receipts alive, and settles those that the database could not take at the time. */
@Injectable()
export class Leases implements OnModuleInit, BeforeApplicationShutdown {
  private readonly logger = new Logger(Leases.name);
  private readonly held = new Set<Reservation>();
  private readonly unsettled = new Map<() => Promise<void>, number>();
  private timer?: NodeJS.Timeout;
  private beating?: Promise<void>;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly store: ReceiptStore,
    private readonly shutdown: Shutdown,
  ) {}

  onModuleInit(): void {
    this.timer = setInterval(() => {
      this.beating ??= this.beat().finally(() => (this.beating = undefined));
    }, this.settings.limits.leaseMs / BEATS_PER_LEASE).unref();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.shutdown.drained();
    clearInterval(this.timer);
    await this.beating;
    await this.retryUnsettled().catch(() => undefined);
  }

  hold(reservation: Reservation): void {
    this.held.add(reservation);
  }

  /** Ends the lease with `change`, and says whether that was committed. If not, it is tried again for a while. */
  async settle(reservation: Reservation, change: () => Promise<void>): Promise<boolean> {
    try {
      await change();
      return true;
    } catch (error) {
      const { runId, callId } = reservation;
      this.logger.error({
        message: 'A receipt could not be settled',
        runId,
        callId,
        ...describeError(error),
      });
      this.settleLater(change);
      return false;
    } finally {
      this.held.delete(reservation);
    }
  }

  settleLater(change: () => Promise<void>): void {
    this.unsettled.set(change, MAX_RETRIES);
  }

  private async beat(): Promise<void> {
    try {
      if (this.held.size > 0) await this.store.renew([...this.held]);
      await this.retryUnsettled();
      await this.store.closeLapsed();
    } catch (error) {
      this.logger.warn({ message: 'Receipt leases could not be kept', ...describeError(error) });
    }
  }

  /** Stops at the first failure, which goes to the back of the queue. */
  private async retryUnsettled(): Promise<void> {
    for (const [change, retries] of [...this.unsettled]) {
      this.unsettled.delete(change);
      await change().catch((error: unknown) => {
        if (retries > 1) this.unsettled.set(change, retries - 1);
        throw error;
      });
    }
  }
}
