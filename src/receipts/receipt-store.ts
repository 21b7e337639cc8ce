import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Batcher, Database, type JsonObject, type Stopwatch } from '../platform/index.js';
import type { WriteOutcome } from './outcome.js';
import { ReceiptSealer } from './receipt-sealer.js';
import { type Effect, type HeldReceipt, IS_OPEN, type NewReceipt, type ReceiptKey } from './receipt.js';
import {
  COPY,
  MAX_SETTLED_TOGETHER,
  RECORD_DOUBT,
  RELEASE,
  RENEW,
  RESERVE,
  RESERVE_APPROVED,
  SETTLE,
} from './transitions.js';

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

const UNIQUE_VIOLATION = '23505';

/** Runs the transitions that a write's sender makes. */
@Injectable()
export class ReceiptStore implements OnModuleInit {
  private hasFormerDigests = true;
  private readonly settling = new Batcher(MAX_SETTLED_TOGETHER, (batch: [string, unknown[]][]) =>
    this.settle(batch),
  );

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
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

  limitOf({ isStanding }: NewReceipt['run']): number {
    return isStanding ? Infinity : this.settings.limits.receiptsPerRun;
  }

  /** False if the run has changed or is at its limit, the step is taken, or the same write is in the way. */
  reserve(held: HeldReceipt, receipt: NewReceipt, digests: WriteDigests): Promise<boolean> {
    const { run, callId, step, tool, argumentsDigest, stepDigest, callerRequestId, effect, approvalId } =
      receipt;
    const { leaseMs } = this.settings.limits;
    const receiptsPerRun = this.limitOf(run);
    const { workMode, planAccepted } = run.modes[0]!;
    const { apiOperationId, auditAction, write } = effect;
    const auditDetails = JSON.stringify({ ...effect.auditDetails, step: step || undefined, approvalId });
    // Sealing here also proves, before anything is sent, that the result can be sealed.
    const sealedTarget = this.sealer.sealTarget(held, write?.target ?? apiOperationId);
    return inserted(
      this.database.query(approvalId ? RESERVE_APPROVED : RESERVE, [
        ...[run.runId, run.generation, receiptsPerRun, workMode, planAccepted, run.companyId, run.taskId],
        ...[digests.current, digests.former, callId, step, held.sender, tool, argumentsDigest, stepDigest],
        ...[callerRequestId, apiOperationId, auditAction, auditDetails, write?.host, sealedTarget, leaseMs],
        ...(approvalId ? [approvalId] : []),
      ]),
    );
  }

  /** False if another call took the result first. */
  copy(from: ReceiptKey, receipt: NewReceipt, result: JsonObject): Promise<boolean> {
    const { callId, step, tool, argumentsDigest, stepDigest, callerRequestId } = receipt;
    const sealed = this.sealer.sealResult({ runId: from.runId, callId, step }, result);
    return inserted(
      this.database.query(COPY, [
        ...[from.runId, from.callId, from.step],
        ...[callId, step, tool, argumentsDigest, stepDigest, callerRequestId, sealed],
      ]),
    );
  }

  /** True if the result was definite and came within the lease. Such results share a commit when they arrive together. */
  async record(
    held: HeldReceipt,
    { outcome, status, result, isUndelivered, sinceEnded }: Ending,
  ): Promise<boolean> {
    const values = [
      ...[held.runId, held.callId, held.step, held.sender],
      ...[
        outcome,
        Number.isInteger(status) ? status : null,
        this.sealer.sealResult(held, result),
        isUndelivered,
      ],
    ];
    if (outcome !== 'unknown' && (await this.settling.add([held.sender, values]))) return true;
    await this.database.query(RECORD_DOUBT, [...values, sinceEnded.elapsedMs]);
    return false;
  }

  async release({ runId, callId, step, sender }: HeldReceipt, code?: string): Promise<void> {
    await this.database.query(RELEASE, [runId, callId, step, sender, JSON.stringify({ code })]);
  }

  async renew(senders: string[], leaseMs: number): Promise<string[]> {
    const renewed = await this.database.query<{ sender: string }>(RENEW, [senders, leaseMs]);
    return renewed.map(({ sender }) => sender);
  }

  private async settle(batch: [sender: string, values: unknown[]][]): Promise<boolean[]> {
    const values = batch.flatMap(([, ofOne]) => ofOne);
    const settled = await this.database.query<{ sender: string }>(SETTLE[batch.length - 1]!, values);
    return batch.map(([sender]) => settled.some((row) => row.sender === sender));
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
