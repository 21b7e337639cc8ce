import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Batcher, Database, type JsonObject, type Stopwatch } from '../platform/index.js';
import type { WriteOutcome } from './outcome.js';
import { ReceiptSealer } from './receipt-sealer.js';
import { type Effect, type HeldReceipt, IS_OPEN, type NewReceipt, type ReceiptKey } from './receipt.js';
import { Reservations } from './reservations.js';
import { COPY, RECORD_DOUBT, RELEASE, RENEW, SETTLE } from './transitions.js';

/** How a write ended. */
export interface Ending {
  outcome: WriteOutcome;
  status: unknown;
  /** What a repeat of the call or step is given. */
  result: JsonObject;
  isUndelivered: boolean;
  sinceEnded: Stopwatch;
}

/** The digests under which the same write may have been stored. */
export interface WriteDigests {
  current?: string;
  former?: string;
}

/** A row of the list that SETTLE takes. */
interface Settlement {
  of_run: string;
  of_call: string;
  of_step: number;
  of_sender: string;
  new_outcome: WriteOutcome;
  new_status: number | null;
  result: string;
  is_undelivered: boolean;
}

const MAX_SETTLED_TOGETHER = 16;
const UNIQUE_VIOLATION = '23505';

/** Runs the transitions that a write's sender makes. */
@Injectable()
export class ReceiptStore implements OnModuleInit {
  private hasFormerDigests = true;
  private readonly settling = new Batcher(MAX_SETTLED_TOGETHER, (batch: Settlement[]) => this.settle(batch));

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly reservations: Reservations,
    private readonly sealer: ReceiptSealer,
  ) {}

  /** No new receipt has a former digest, so without any at the start none needs computing. */
  async onModuleInit(): Promise<void> {
    const found = await this.database.query(
      `SELECT FROM runner_receipts WHERE ${IS_OPEN} AND has_former_digest LIMIT 1`,
    );
    this.hasFormerDigests = found.length > 0;
  }

  digestsOf({ write }: Effect): WriteDigests {
    if (!write) return {};
    const former = this.hasFormerDigests ? write.formerFingerprint?.() : undefined;
    return {
      current: this.sealer.writeDigest(write.host, write.fingerprint),
      former: former && this.sealer.writeDigest(write.host, former),
    };
  }

  limitOf({ isPersonal }: NewReceipt['run']): number {
    return isPersonal ? Infinity : this.settings.limits.receiptsPerRun;
  }

  /** False if the run has changed or is at its limit, the step is taken, or the same write is in the way. */
  reserve(held: HeldReceipt, receipt: NewReceipt, digests: WriteDigests): Promise<boolean> {
    const { run, step, effect, approvalId } = receipt;
    const { workMode, planAccepted } = run.modes[0]!;
    const { apiOperationId, write } = effect;
    return this.reservations.add(
      {
        run_id: run.runId,
        company_id: run.companyId,
        task_id: run.taskId,
        generation: run.generation,
        work_mode: workMode,
        plan_accepted: planAccepted,
        max_receipts: this.limitOf(run),
        call_id: receipt.callId,
        step,
        sender: held.sender,
        tool: receipt.tool,
        arguments_digest: receipt.argumentsDigest,
        step_digest: receipt.stepDigest,
        caller_request_id: receipt.callerRequestId,
        write_digest: digests.current,
        former_digest: digests.former,
        host: write?.host,
        api_operation_id: apiOperationId,
        audit_action: effect.auditAction,
        audit_details: Object.assign({}, effect.auditDetails, { step: step || undefined, approvalId }),
        // Sealing here also proves, before anything is sent, that the result can be sealed.
        sealed_target: this.sealer.sealTarget(held, write?.target ?? apiOperationId).toString('base64'),
      },
      approvalId,
    );
  }

  /** False if another call took the result first. */
  copy(from: ReceiptKey, receipt: NewReceipt, result: JsonObject): Promise<boolean> {
    const { callId, step, tool, argumentsDigest, stepDigest, callerRequestId } = receipt;
    const sealed = this.sealer.sealResult({ runId: from.runId, callId, step }, result);
    return inserted(
      this.database.query(COPY, [
        ...[from.runId, from.callId, from.step],
        ...[
          callId,
          step,
          tool,
          argumentsDigest,
          stepDigest,
          callerRequestId,
          sealed,
          this.settings.limits.leaseMs,
        ],
      ]),
    );
  }

  /** True if the result was definite and came within the lease. Such results share a commit when they arrive together. */
  async record(
    held: HeldReceipt,
    { outcome, status, result, isUndelivered, sinceEnded }: Ending,
  ): Promise<boolean> {
    const { runId, callId, step, sender } = held;
    const httpStatus = Number.isInteger(status) ? (status as number) : null;
    const sealed = this.sealer.sealResult(held, result);
    const settlement: Settlement = {
      of_run: runId,
      of_call: callId,
      of_step: step,
      of_sender: sender,
      new_outcome: outcome,
      new_status: httpStatus,
      result: sealed.toString('base64'),
      is_undelivered: isUndelivered,
    };
    if (outcome !== 'unknown' && (await this.settling.add(settlement))) return true;
    await this.database.query(RECORD_DOUBT, [
      ...[runId, callId, step, sender],
      ...[outcome, httpStatus, sealed, isUndelivered, sinceEnded.elapsedMs],
    ]);
    return false;
  }

  async release({ runId, callId, step, sender }: HeldReceipt, code?: string): Promise<void> {
    await this.database.query(RELEASE, [runId, callId, step, sender, JSON.stringify({ code })]);
  }

  async renew(senders: string[], leaseMs: number): Promise<string[]> {
    const renewed = await this.database.query<{ sender: string }>(RENEW, [senders, leaseMs]);
    return renewed.map(({ sender }) => sender);
  }

  private async settle(batch: Settlement[]): Promise<boolean[]> {
    const settled = await this.database.query<{ sender: string }>(SETTLE, [JSON.stringify(batch)]);
    return batch.map(({ of_sender }) => settled.some(({ sender }) => sender === of_sender));
  }
}

async function inserted(insert: Promise<unknown[]>): Promise<boolean> {
  try {
    return (await insert).length > 0;
  } catch (error) {
    if ((error as { code?: string }).code === UNIQUE_VIOLATION) return false;
    throw error;
  }
}
