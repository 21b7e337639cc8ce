import { Injectable } from '@nestjs/common';
import {
  callIdConflict,
  callInProgress,
  CallResults,
  Inspections,
  type Receipt,
  ReceiptLookup,
  WHOLE_CALL,
} from '../receipts/index.js';
import type { AcceptedCall } from './accepted-call.js';
import { withUnknownStep } from './call-endings.js';
import type { EndedStep } from './step.js';
import type { ToolResult } from './tool.js';

/** Either the call is over and this is its result, or it goes on after the writes that it has made. */
export type Repeat = { recorded: ToolResult } | { made: EndedStep[] };

/** Decides what a call id that has been used before leads to. */
@Injectable()
export class RepeatedCalls {
  constructor(
    private readonly inspections: Inspections,
    private readonly lookup: ReceiptLookup,
    private readonly results: CallResults,
  ) {}

  async judge(call: AcceptedCall, receipt: Receipt): Promise<Repeat> {
    const { run, tool } = call;
    if (receipt.argumentsDigest !== (await call.argumentsDigest())) throw callIdConflict();
    if (receipt.step === WHOLE_CALL) return { recorded: (await this.open(call, receipt)).result };

    const recorded = await this.results.find(run, call.callId!);
    if (recorded && !tool.replay) return { recorded };
    const receipts = await this.lookup.stepsOf(run, call.callId!);
    // While a step is being sent, the task is told nothing of the others.
    if (receipts.some(({ outcome }) => outcome === 'pending')) throw callInProgress();
    const made: EndedStep[] = [];
    for (const ofStep of receipts) made.push(await this.open(call, ofStep));
    // A tool's `replay` expects what its one write recorded.
    if (recorded) return { recorded: made.length === 1 ? made[0]!.result : recorded };

    const unknown = made.find(({ outcome }) => outcome === 'unknown');
    return unknown && !tool.isFinal ? { recorded: withUnknownStep(unknown.result, unknown, made) } : { made };
  }

  private async open({ run, callId }: AcceptedCall, receipt: Receipt): Promise<EndedStep> {
    const { step, stepDigest, apiOperationId, outcome, sealedResult } = receipt;
    if (outcome === 'pending') throw callInProgress();
    const isTold =
      sealedResult !== null || (await this.inspections.tell({ runId: run.runId, callId: callId!, step }));
    if (!isTold) throw callInProgress();
    const result = this.lookup.resultOf(run, callId!, receipt);
    return { number: step, digest: stepDigest ?? undefined, apiOperationId, outcome, result };
  }
}
