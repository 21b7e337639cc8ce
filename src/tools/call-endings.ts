import { Injectable } from '@nestjs/common';
import { type JsonObject, Problem, toProblem } from '../platform/index.js';
import { CallResults, INSPECT_FIRST, outcomeOf } from '../receipts/index.js';
import type { AcceptedCall } from './accepted-call.js';
import type { EndedStep } from './step.js';
import type { ToolResult } from './tool.js';

const GO_ON =
  'Repeat the call with the same call id to go on: no write is made twice. A new call would start over.';

/** Keeps what a tool says of its call true to the call's steps, and keeps the result of a call that is over. */
@Injectable()
export class CallEndings {
  constructor(private readonly results: CallResults) {}

  /** `running` is the tool's own `run`. */
  async follow(call: AcceptedCall, running: () => Promise<ToolResult>): Promise<ToolResult> {
    let result: ToolResult;
    try {
      result = await running();
    } catch (error) {
      return this.afterError(call, toProblem(error));
    }
    return this.afterResult(call, result);
  }

  private async afterResult(call: AcceptedCall, result: ToolResult): Promise<ToolResult> {
    const { steps, tool } = call;
    await steps.settled();
    const { made, unknown, unsent, refusedBy } = steps;
    if (tool.isFinal) return tool.isFinal(result) ? this.keep(call, result) : leftUnfinished(call, result);
    if (unknown) return this.keep(call, withUnknownStep(result, unknown, made));
    if (refusedBy) return this.afterError(call, refusedBy);

    const outcome = outcomeOf(result);
    if (made.length === 0) return unsent && outcome === 'completed' ? unsent : result;
    if (!unsent && outcome !== 'not_sent') return this.keep(call, result);
    return leftUnfinished(call, {
      ...(unsent ?? result),
      ok: false,
      outcome: 'incomplete',
      guidance: `Only the writes in "steps" were made. ${GO_ON}`,
      steps: listed(made),
    });
  }

  private async afterError(call: AcceptedCall, problem: Problem): Promise<ToolResult> {
    const { steps } = call;
    steps.stop(problem);
    await steps.settled();
    const { made, unknown } = steps;
    if (unknown && !call.tool.isFinal) return this.keep(call, withUnknownStep(unknown.result, unknown, made));
    if (made.length === 0) throw problem;
    const { status, code, detail, extensions } = problem;
    const advice = `${detail} The writes in "steps" had been made before this.${code === 'call_diverged' ? '' : ` ${GO_ON}`}`;
    const refusal = new Problem(status, code, advice, {
      ...extensions,
      outcome: 'incomplete',
      steps: listed(made),
    });
    // A call that has diverged can never go on, so the next one with the same arguments must be a new one.
    throw code === 'call_diverged' ? refusal : leftUnfinished(call, refusal);
  }

  /** A call that made no write keeps nothing. */
  private async keep({ run, callId, steps }: AcceptedCall, result: ToolResult): Promise<ToolResult> {
    const { recorded, ...kept } = result;
    const isSaved =
      steps.made.length === 0 || (await this.results.save(run, callId!, recorded === false ? kept : result));
    return isSaved ? result : { ...result, recorded: false };
  }
}

/** Whatever else a result says, a call with an unknown write is unknown. */
export function withUnknownStep(result: ToolResult, unknown: EndedStep, made: EndedStep[]): ToolResult {
  const steps = made.length > 1 ? { steps: listed(made) } : {};
  if (result.outcome === 'unknown') return { ...result, ...steps };
  const { error = 'api_outcome_unknown' } = unknown.result;
  return { ...result, ok: false, outcome: 'unknown', error, guidance: INSPECT_FIRST, ...steps };
}

/** A caller with no call id would start over, so its next call with the same arguments is made to go on instead. */
function leftUnfinished<Answer>({ keyless, steps }: AcceptedCall, answer: Answer): Answer {
  if (keyless && steps.made.length > 0) keyless.isUndelivered = true;
  return answer;
}

function listed(made: EndedStep[]): JsonObject[] {
  return made.map(({ number, apiOperationId, outcome }) => ({ step: number, apiOperationId, outcome }));
}
