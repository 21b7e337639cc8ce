import { Injectable } from '@nestjs/common';
import { Database, type JsonObject } from '../platform/index.js';
import { Inspections } from './inspections.js';
import type { WriteOutcome } from './outcome.js';
import { ReceiptSealer } from './receipt-sealer.js';
import { ReceiptStore, type WriteDigests } from './receipt-store.js';
import {
  IS_AWAITED,
  IS_OPEN,
  IS_UNDELIVERED,
  type NewReceipt,
  OUTCOME_SQL,
  type ReceiptKey,
} from './receipt.js';
import {
  callIdConflict,
  callInProgress,
  inspectionRequired,
  receiptLimit,
  sameWriteInProgress,
} from './refusals.js';
import { UndeliveredCalls } from './undelivered-calls.js';

/** The result of a write that was sent earlier. */
export interface Replay {
  outcome: WriteOutcome;
  result: JsonObject;
}

interface EarlierWrite extends ReceiptKey {
  outcome: WriteOutcome | 'pending';
  sealedResult: Buffer | null;
  /** Its caller has gone, and its result is for this run's next try. */
  isUndelivered: boolean;
  /** It blocks only because its answer may still be going out. */
  isAwaited: boolean;
}

const OF_RUN = `
  SELECT receipt_count AS "receiptCount",
    (SELECT arguments_digest FROM runner_receipts WHERE (run_id, call_id, step) = (run.id, $2, $3)) AS "usedWith"
  FROM runner_runs run WHERE id = $1 AND status = 'active'`;

const EARLIER_WRITE = `
  SELECT run_id AS "runId", call_id AS "callId", step, ${OUTCOME_SQL} AS outcome, sealed_result AS "sealedResult",
    coalesce(${IS_UNDELIVERED} AND run_id = $5 AND call_id <> $6 AND NOT ${IS_AWAITED}, false) AS "isUndelivered",
    ${IS_AWAITED} AND NOT ${IS_OPEN} AS "isAwaited"
  FROM runner_receipts receipt
  WHERE (company_id, task_id) = ($1, $2) AND write_digest IN ($3, $4)
    AND (${IS_OPEN} OR (${IS_UNDELIVERED} AND (run_id, call_id) <> ($5, $6) AND (run_id = $5 OR outcome = 'completed')))
  ORDER BY "isUndelivered" DESC, seq LIMIT 1`;

/** Finds out why a receipt could not be reserved. */
@Injectable()
export class Obstacles {
  constructor(
    private readonly database: Database,
    private readonly inspections: Inspections,
    private readonly sealer: ReceiptSealer,
    private readonly store: ReceiptStore,
    private readonly undelivered: UndeliveredCalls,
  ) {}

  /** Throws a 409, or gives the undelivered result of the same write. Gives nothing if the obstacle has gone. */
  async resolve(receipt: NewReceipt, digests: WriteDigests): Promise<Replay | undefined> {
    const { run, callId, step, argumentsDigest } = receipt;
    const [found] = await this.database.query<{ receiptCount: number; usedWith: string | null }>(OF_RUN, [
      run.runId,
      callId,
      step,
    ]);
    if (!found) return undefined;
    if (found.usedWith !== null)
      throw found.usedWith === argumentsDigest ? callInProgress() : callIdConflict();

    const [earlier] = await this.database.query<EarlierWrite>(EARLIER_WRITE, [
      ...[run.companyId, run.taskId, digests.current, digests.former, run.runId, callId],
    ]);
    if (earlier) return this.answerFrom(earlier, receipt);
    const receiptsPerRun = this.store.limitOf(run);
    if (found.receiptCount >= receiptsPerRun) throw receiptLimit(receiptsPerRun);
    return undefined;
  }

  private async answerFrom(earlier: EarlierWrite, receipt: NewReceipt): Promise<Replay | undefined> {
    const { outcome, sealedResult, isUndelivered } = earlier;
    if (outcome === 'pending') throw sameWriteInProgress({ isUndelivered });
    if (earlier.isAwaited) {
      await this.undelivered.whileAwaited(earlier);
      return undefined;
    }
    if (isUndelivered && sealedResult) {
      const result = this.sealer.openResult(earlier, sealedResult);
      // A copy that fails may be committed all the same. A refusal would then lose the result, and the retry be sent.
      const isTaken = await this.store.copy(earlier, receipt, result).catch(() => true);
      return isTaken ? { outcome, result } : undefined;
    }
    if (await this.inspections.tell(earlier))
      throw inspectionRequired(outcome, receipt.effect.write?.guidance);
    return undefined;
  }
}
