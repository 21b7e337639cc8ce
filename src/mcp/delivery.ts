import type { Lease } from '../platform/index.js';
import type { UndeliveredCalls } from '../receipts/index.js';
import type { KeylessCall } from '../tools/index.js';

/** The way of one keyless call's results to its caller. A call that takes no receipt costs no query here. */
export class Delivery implements KeylessCall {
  isUndelivered = false;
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
    if (this.isUndelivered) void this.abandon();
  }

  /** Resolves when other processes can see that the caller has gone. It never rejects. */
  async abandon(): Promise<void> {
    this.isUndelivered = true;
    if (!this.lease) return;
    this.lease.end();
    await this.undelivered.abandon(this);
  }

  /** Call it when the tool has ended, and before the answer leaves. */
  async prepare(): Promise<void> {
    if (this.isTakingOver && !this.isUndelivered) {
      await this.undelivered.takeOver(this, this.requestId);
      this.onReceipt();
    }
    if (this.isUndelivered) await this.abandon();
  }

  /** Call it when the answer has gone out, or cannot. */
  async end(isAnswered: boolean): Promise<void> {
    await (isAnswered && !this.isUndelivered ? this.undelivered.deliver(this) : this.abandon());
    this.lease?.end();
  }
}
