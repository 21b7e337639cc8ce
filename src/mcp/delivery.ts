import type { Lease } from '../platform/index.js';
import type { UndeliveredCalls } from '../receipts/index.js';
import type { KeylessCall } from '../tools/index.js';

/** The way of one keyless call's results to its caller. A call that takes no receipt costs no query here. */
export class Delivery implements KeylessCall {
  isUndelivered = false;
  /** Settles when other processes can see that the caller has gone. */
  abandoned?: Promise<unknown>;
  private lease?: Lease;
  private isTakingOver = false;

  constructor(
    private readonly undelivered: UndeliveredCalls,
    readonly runId: string,
    public callId: string,
    readonly requestId: string,
  ) {}

  get hasResults(): boolean {
    return this.lease !== undefined;
  }

  /** Makes this call a repeat of an undelivered one. */
  repeat(callId: string): void {
    this.callId = callId;
    this.isTakingOver = true;
  }

  onReceipt(): void {
    this.lease ??= this.undelivered.keepAwaited(this);
    if (this.isUndelivered) this.abandon();
  }

  abandon(): void {
    this.isUndelivered = true;
    if (!this.lease) return;
    this.lease.end();
    this.abandoned = Promise.all([this.abandoned, this.undelivered.abandon(this)]);
  }

  /** Call it when the tool has ended, and before the answer leaves. */
  async prepare(): Promise<void> {
    if (this.isTakingOver && !this.isUndelivered) {
      await this.undelivered.takeOver(this, this.requestId);
      this.onReceipt();
    }
    if (this.isUndelivered) this.abandon();
    await this.abandoned;
  }

  async end(isAnswered: boolean): Promise<void> {
    if (isAnswered && !this.isUndelivered) await this.undelivered.deliver(this);
    else this.abandon();
    this.lease?.end();
    await this.abandoned;
  }
}
