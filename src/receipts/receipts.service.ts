import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LateChanges, type LeaseKind, Leases } from '../platform/index.js';
import { Obstacles, type Replay } from './obstacles.js';
import { type Ending, ReceiptStore } from './receipt-store.js';
import type { HeldReceipt, NewReceipt } from './receipt.js';
import { committedTooSlowly } from './refusals.js';

/** `in_doubt` is a result that is unknown or came late, so that the task may have been told "unknown". */
export type Recording = 'settled' | 'in_doubt' | 'failed';

/** The two commits around an effect: its receipt before, its result after. */
@Injectable()
export class Receipts {
  private readonly leaseKind: LeaseKind = { renew: (senders, leaseMs) => this.store.renew(senders, leaseMs) };

  constructor(
    private readonly lateChanges: LateChanges,
    private readonly leases: Leases,
    private readonly obstacles: Obstacles,
    private readonly store: ReceiptStore,
  ) {}

  /** Throws a 409 for what stands in the way. Gives nothing if something has changed: judge the run anew and try again. */
  async reserve(receipt: NewReceipt): Promise<HeldReceipt | Replay | undefined> {
    const { run, callId, step, effect } = receipt;
    const digests = this.store.digestsOf(effect);
    const approvalId = effect.approval && (await effect.approval.find());
    if (effect.approval && approvalId === undefined) {
      // Nobody is asked to allow a write that is already under way, or whose result is waiting.
      const replay = await this.obstacles.resolve(receipt, digests);
      if (!replay) await effect.approval.ask();
      return replay;
    }
    const sender = randomUUID();
    const held = { runId: run.runId, callId, step, sender, lease: this.leases.hold(this.leaseKind, sender) };
    const isReserved = await this.store
      .reserve(held, Object.assign({}, receipt, { approvalId }), digests)
      .catch((error: unknown) => {
        held.lease.end();
        // It may have been committed all the same, and nothing will be sent for it.
        this.lateChanges.makeLater(() => this.store.release(held));
        throw error;
      });
    if (!isReserved) {
      held.lease.end();
      return this.obstacles.resolve(receipt, digests);
    }
    if (held.lease.isSafeToAct) return held;
    await this.release(held);
    throw committedTooSlowly();
  }

  /** Never throws: the caller is owed the real result even when it cannot be kept. */
  async record(held: HeldReceipt, ending: Ending): Promise<Recording> {
    let isSettled = false;
    const isSaved = await this.lateChanges.make("A write's result", async () => {
      isSettled = await this.store.record(held, ending);
    });
    held.lease.end();
    if (!isSaved) return 'failed';
    return isSettled ? 'settled' : 'in_doubt';
  }

  /** Frees the step, for an effect that is known not to have begun. `code` names the refusal, if one was the cause. */
  async release(held: HeldReceipt, code?: string): Promise<void> {
    await this.lateChanges.make('The release of a receipt', () => this.store.release(held, code));
    held.lease.end();
  }
}
