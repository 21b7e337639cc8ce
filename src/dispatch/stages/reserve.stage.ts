import { Injectable } from '@nestjs/common';
import { ApprovalRequests } from '../../approvals/index.js';
import { Policy } from '../../policy/index.js';
import type { HeldReceipt } from '../../receipts/index.js';
import type { Effect, Step, ToolCall, ToolResult } from '../../tools/index.js';
import type { HostRequest } from '../host-request.js';
import type { HostResult } from '../host-result.js';
import { effectOf } from '../write-effect.js';

/** Sees a write before it is reserved. If it gives a result, that stands in for the write, and nothing is sent. */
export type BeforeWrite = (effect: Effect) => Promise<ToolResult | undefined>;

/** The right to send one request, now. Exactly one of its two methods must then be called. */
export interface Permit {
  /** A write is sent under its receipt, and goes on when its caller hangs up. */
  receipt?: HeldReceipt;
  /** A read is given up when this is aborted. */
  signal?: AbortSignal;
  /** `result` decides the outcome. `shown` is what the caller is given, now and in a replay. */
  record(result: HostResult, shown: HostResult): Promise<HostResult>;
  /** A read's error is thrown on. A write's makes its outcome unknown. */
  recordFailure(error: unknown): Promise<HostResult>;
}

/** The last check before a request leaves: of the run, and of the approval that the request uses up. */
@Injectable()
export class ReserveStage {
  constructor(
    private readonly approvals: ApprovalRequests,
    private readonly policy: Policy,
  ) {}

  /** Commits the step's receipt, unless the write turns out to have a result already. */
  async reserveWrite(
    { steps }: ToolCall,
    request: HostRequest,
    step: Step,
    beforeWrite?: BeforeWrite,
  ): Promise<Permit | { replay: HostResult }> {
    const effect = await effectOf(request);
    const standIn = beforeWrite && (await beforeWrite(effect));
    if (standIn) return { replay: standIn as HostResult };
    const reserved = await steps.reserve(step, effect);
    if ('result' in reserved) return { replay: reserved.result as HostResult };
    return {
      receipt: reserved.receipt,
      record: ({ outcome, status }, shown) =>
        steps.record(reserved, outcome, shown, status) as Promise<HostResult>,
      recordFailure: (error) => steps.recordFailure(reserved, error) as Promise<HostResult>,
    };
  }

  /** A read has no receipt, so its run is read again instead. */
  async reserveRead(call: ToolCall, { sensitive, allowedModes, approval }: HostRequest): Promise<Permit> {
    await (sensitive || approval ? call.recheck() : call.recheckIfWaited());
    this.policy.assertModeAllows(call.run, allowedModes);
    const approvalId = approval && (await this.approvals.useForRead(approval));
    return {
      // A call that has begun to write goes on when its caller hangs up, and so do the reads between its writes.
      signal: call.steps.hasReserved && !call.script ? undefined : call.signal,
      record: async ({ outcome }, shown) => {
        if (approvalId && outcome === 'not_sent') await this.approvals.giveBack(approvalId);
        return shown;
      },
      recordFailure: (error) => Promise.reject(error as Error),
    };
  }
}
