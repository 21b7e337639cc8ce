import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Database, type JsonObject, Problem } from '../platform/index.js';
import { Leases } from './leases.js';
import { ReceiptSealer } from './receipt-sealer.js';
import { type NewReceipt, ReceiptStore } from './receipt-store.js';
import { callIdConflict, callInProgress, type Reservation } from './receipt.js';

interface Obstacles {
  usedWith: string | null;
  isTwinPending: boolean | null;
  receiptCount: number;
}

// The rest of the lease must last until its first renewal.
const LEASE_SHARE_TO_SEND_IN = 2 / 3;

/** The two commits around an effect: its receipt before, its result after. */
@Injectable()
export class Receipts {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly leases: Leases,
    private readonly sealer: ReceiptSealer,
    private readonly store: ReceiptStore,
  ) {}

  digestOf(runId: string, tool: string, args: unknown): string {
    return this.sealer.argumentsDigest(runId, tool, args);
  }

  /** Throws a 409 for what stands in the way. Gives nothing if the run has changed: judge it anew and try again. */
  async reserve(receipt: NewReceipt): Promise<Reservation | undefined> {
    const reservation = { runId: receipt.run.runId, callId: receipt.callId, sender: randomUUID() };
    const askedAt = performance.now();
    const isReserved = await this.store.reserve(reservation, receipt).catch((error: unknown) => {
      // It may have been committed all the same, and nothing will be sent for it.
      this.leases.settleLater(() => this.store.release(reservation));
      throw error;
    });
    if (!isReserved) return this.refuseIfBlocked(receipt);
    // By now a twin may have been told "unknown", and its agent may have looked and found nothing.
    if (performance.now() - askedAt > this.settings.limits.leaseMs * LEASE_SHARE_TO_SEND_IN) {
      await this.release(reservation);
      throw tooSlow();
    }
    this.leases.hold(reservation);
    return reservation;
  }

  /** Never throws: the caller is owed the real result even when it cannot be kept. */
  async record(reservation: Reservation, result: JsonObject): Promise<JsonObject> {
    const isRecorded = await this.leases.settle(reservation, () => this.store.record(reservation, result));
    return isRecorded ? result : { ...result, recorded: false };
  }

  /** Frees the call id. Only for an effect that is known not to have begun. `code` names the refusal, if one was the cause. */
  async release(reservation: Reservation, code?: string): Promise<void> {
    await this.leases.settle(reservation, () => this.store.release(reservation, code));
  }

  private async refuseIfBlocked({
    run,
    callId,
    argumentsDigest,
    effect: { write },
  }: NewReceipt): Promise<undefined> {
    const [found] = await this.database.query<Obstacles>(
      `SELECT receipt_count AS "receiptCount",
         (SELECT arguments_digest FROM runner_receipts WHERE run_id = run.id AND call_id = $2) AS "usedWith",
         (SELECT outcome IS NULL AND unknown_at > now() FROM runner_receipts
          WHERE blocks_twins AND (company_id, task_id, write_digest) = (run.company_id, run.task_id, $3)) AS "isTwinPending"
       FROM runner_runs run WHERE id = $1 AND status = 'active'`,
      [run.runId, callId, write && this.sealer.writeDigest(write.host, write.fingerprint)],
    );
    if (!found) return undefined;
    if (found.usedWith !== null)
      throw found.usedWith === argumentsDigest ? callInProgress() : callIdConflict();
    if (found.isTwinPending !== null)
      throw found.isTwinPending ? twinInProgress() : inspectionRequired(write?.guidance);
    const { receiptsPerRun } = this.settings.limits;
    if (found.receiptCount >= receiptsPerRun) {
      const detail = `This run has made all ${receiptsPerRun} of its writes. Reads and replays still work; further writes need a new run.`;
      throw Problem.of('receipt_limit', detail);
    }
    return undefined;
  }
}

function tooSlow(): Problem {
  return Problem.of(
    'database_unavailable',
    'The receipt took too long to commit. Repeat the call with the same call id.',
  );
}

function twinInProgress(): Problem {
  return Problem.of(
    'call_in_progress',
    'The same write is being sent under another call id. Do not send it again: repeat that call, or read the host to see its effect.',
  );
}

function inspectionRequired(
  guidance = 'Read the host to see whether it took effect; send it again only if it did not.',
): Problem {
  return Problem.of(
    'inspection_required',
    `The same write was sent before, and its outcome is unknown. ${guidance}`,
  );
}
