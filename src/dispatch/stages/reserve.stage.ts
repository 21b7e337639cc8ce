import { Injectable } from '@nestjs/common';
import type { ReservedStep, Step } from '../../calls/index.js';
import type { HttpRequest, TransportError } from '../../hosts/index.js';
import { Policy } from '../../policy/index.js';
import {
  type ApprovalGate,
  type EndListening,
  type HeldReceipt,
  OverdueAnswers,
  type Permission,
  unknownResult,
} from '../../receipts/index.js';
import type { ToolCall } from '../../tools/index.js';
import type { Answer } from '../answer.js';
import type { HostRequest } from '../host-request.js';
import { type HostResult, judgeOverdue } from '../host-result.js';
import { effectOf } from '../write-effect.js';

/** The right to send one request, now. */
export interface Permit extends Pick<HttpRequest, 'signal' | 'whenOverdue'> {
  /** A write is sent under its receipt, and goes on when its caller hangs up. */
  receipt?: HeldReceipt;
  /** The approval that has been used up for it. */
  permission?: Permission;
  /** Must be called once, with the work of sending and reading. A read's error is thrown on. A write's makes it unknown. */
  answerWith(exchange: () => Promise<Answer>): Promise<Answer>;
}

/** The last check before a request leaves: of the run, and of the approval that the request uses up. */
@Injectable()
export class ReserveStage {
  constructor(
    private readonly overdueAnswers: OverdueAnswers,
    private readonly policy: Policy,
  ) {}

  /** For a write it commits the step's receipt, unless the write turns out to have a result already. */
  async reserve(
    call: ToolCall,
    request: HostRequest,
    step?: Step,
    shownTarget?: string,
  ): Promise<Permit | Answer> {
    if (!step) return this.reserveRead(call, request);
    const effect = await effectOf(request);
    const reserved = await call.steps.reserve(step, {
      beforeReceipt: request.beforeReceipt,
      ...effect,
      write: { shownTarget, ...effect.write! },
    });
    if ('result' in reserved) return { result: reserved.result as HostResult, isReplay: true };
    return this.permitFor(call, request, reserved);
  }

  /** A read has no receipt, so its run is read again instead. */
  private async reserveRead(call: ToolCall, { sensitive, allowedModes, gate }: HostRequest): Promise<Permit> {
    await (sensitive || gate ? call.recheck() : call.recheckIfWaited());
    this.policy.assertModeAllows(call.run, allowedModes);
    const permission = gate && (await usePermission(gate));
    return {
      // A call that has begun to write goes on when its caller hangs up, and so do the reads between its writes.
      signal: call.steps.hasReserved && !call.script ? undefined : call.signal,
      permission,
      async answerWith(exchange) {
        const answer = await exchange();
        // It is tried once, since a second try could give back a use that came later.
        if (answer.result.outcome === 'not_sent') await permission?.giveBack().catch(() => undefined);
        return answer;
      },
    };
  }

  private permitFor({ steps }: ToolCall, request: HostRequest, reserved: ReservedStep): Permit {
    let endListening: EndListening | undefined;
    let reportOverdue: (error: TransportError) => void;
    const recording = (answer: Answer, isOverdue = false): Answer => ({
      record: (showing) =>
        showing.then(
          (result) =>
            steps.record(reserved, {
              outcome: answer.result.outcome,
              status: answer.result.status,
              result,
              isOverdue,
            }),
          (error: unknown) => steps.recordFailure(reserved, error, isOverdue),
        ) as Promise<HostResult>,
      ...answer,
    });
    return {
      receipt: reserved.receipt,
      permission: reserved.receipt.permission,
      whenOverdue: (error, giveUp) => {
        const { bytes } = request.body ?? {};
        endListening = this.overdueAnswers.listen(
          reserved.receipt,
          Buffer.isBuffer(bytes) ? bytes.length : 0,
          giveUp,
        );
        if (endListening) reportOverdue(error);
        return endListening !== undefined;
      },
      answerWith: (exchange) =>
        new Promise((resolve) => {
          reportOverdue = (error) => {
            const answer = { result: judgeOverdue(request.operation, error), request };
            resolve({ ...recording(answer, true), overdue: lateAnswer(answering, request, endListening!) });
          };
          const answering = exchange();
          void answering.then(
            (answer) => endListening || resolve(recording(answer)),
            async (error: unknown) =>
              endListening ||
              resolve({ result: (await steps.recordFailure(reserved, error)) as HostResult, isReplay: true }),
          );
        }),
    };
  }
}

async function usePermission(gate: ApprovalGate): Promise<Permission> {
  for (;;) {
    const permission = await gate.find();
    if (!permission) await gate.ask();
    else if (await permission.use()) return permission;
  }
}

async function lateAnswer(
  answering: Promise<Answer>,
  request: HostRequest,
  endListening: EndListening,
): Promise<Answer> {
  const unknown = unknownResult(request.operation.id) as HostResult;
  const answer = await answering.catch((): Answer => ({ result: unknown }));
  const { outcome, status } = answer.result;
  const record = async (showing: Promise<HostResult>): Promise<HostResult> => {
    const result = await showing.catch(() => unknown);
    const isDefinite = result !== unknown && (outcome === 'completed' || outcome === 'rejected');
    await endListening({ outcome: isDefinite ? outcome : 'unknown', status, result });
    return result;
  };
  return { ...answer, record };
}
