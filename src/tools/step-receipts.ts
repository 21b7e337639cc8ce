import { Injectable } from '@nestjs/common';
import { invalidArguments, Problem } from '../platform/index.js';
import { Policy } from '../policy/index.js';
import { type Effect, type HeldReceipt, Receipts, type Replay } from '../receipts/index.js';
import { CallAuthority } from './call-authority.js';
import type { Step, SteppingCall } from './step.js';

const RESERVE_ATTEMPTS = 3;

/** Gets a step its receipt, from a run that still has the authority for it. */
@Injectable()
export class StepReceipts {
  constructor(
    private readonly authority: CallAuthority,
    private readonly policy: Policy,
    private readonly receipts: Receipts,
  ) {}

  async reserve(call: SteppingCall, step: Step, effect: Effect): Promise<HeldReceipt | Replay> {
    const { tool, callId } = call;
    if (callId === undefined) {
      throw invalidArguments(
        'A write needs a "callId". Send a new one, and the same one again for any retry.',
      );
    }
    const receipt = {
      tool: tool.name,
      callId,
      step: step.number,
      argumentsDigest: await call.argumentsDigest(),
      stepDigest: step.digest,
      callerRequestId: call.keyless?.requestId,
      effect,
    };
    if (this.authority.dependsOnOthers(tool, call.run)) await call.recheck();

    for (let attempt = 1; attempt <= RESERVE_ATTEMPTS; attempt++) {
      this.policy.assertAllows(tool.name, call.run);
      this.policy.assertModeAllows(call.run, effect.allowedModes);
      const reserved = await this.receipts.reserve({ run: call.run, ...receipt });
      if (reserved) {
        call.keyless?.onReceipt();
        return reserved;
      }
      await call.recheck();
    }
    throw Problem.of('run_changing', 'The run keeps changing. Repeat the call with the same call id.');
  }
}
