import { Injectable, Logger } from '@nestjs/common';
import {
  describeError,
  isJsonObject,
  Metrics,
  parseDto,
  inSlices,
  slicedParseEmbeddedJson,
  Problem,
  Shutdown,
  toProblem,
} from '../platform/index.js';
import { Policy } from '../policy/index.js';
import { type CallState, Inspections, outcomeOf, ReceiptLookup } from '../receipts/index.js';
import type { RunClaims } from '../runs/index.js';
import { AcceptedCall } from './accepted-call.js';
import { CallEndings } from './call-endings.js';
import type { CallListener, CallReply, CallRequest, FinishedCall } from './call-request.js';
import { CallServices } from './call-services.js';
import { RefusalAudit } from './refusal-audit.js';
import { RepeatedCalls } from './repeated-calls.js';
import { ToolRegistry } from './tool-registry.js';
import type { ToolResult } from './tool.js';

const READ_GRACE_MS = 5000;

/** The one path that every tool call takes, over REST and MCP alike. */
@Injectable()
export class ToolRunner {
  private readonly logger = new Logger(ToolRunner.name);
  private readonly listeners: CallListener[] = [];

  constructor(
    private readonly endings: CallEndings,
    private readonly inspections: Inspections,
    private readonly lookup: ReceiptLookup,
    private readonly metrics: Metrics,
    private readonly policy: Policy,
    private readonly refusalAudit: RefusalAudit,
    private readonly registry: ToolRegistry,
    private readonly repeats: RepeatedCalls,
    private readonly services: CallServices,
    private readonly shutdown: Shutdown,
  ) {}

  listen(listener: CallListener): void {
    this.listeners.push(listener);
  }

  /** Rejects only with a `Problem`. A shutdown waits for writes, and gives reads a few seconds. */
  async call(request: CallRequest): Promise<CallReply> {
    this.shutdown.assertNotBegun();
    const hurry = (): void => void setTimeout(() => request.hangUp.abort(), READ_GRACE_MS).unref();
    return this.shutdown.waitFor(this.follow(request), hurry);
  }

  /** Ends a call that a guard has refused, as {@link call} ends those that it refuses itself. */
  turnAway(request: CallRequest, problem: Problem): Promise<Problem> {
    return this.refuse(request, problem, performance.now());
  }

  /** Adds `outcome: "not_sent"` to a refusal, but only on proof that nothing was ever sent under its call id. */
  private async explain(
    problem: Problem,
    { runId }: RunClaims,
    callId: string | undefined,
  ): Promise<Problem> {
    const { status, extensions } = problem;
    if (status === 429 || status >= 500 || 'outcome' in extensions) return problem;
    const isUnused =
      callId === undefined || (await this.lookup.wasNeverUsed(runId, callId).catch(() => false));
    return isUnused ? problem.with({ outcome: 'not_sent' }) : problem;
  }

  private async follow(request: CallRequest): Promise<CallReply> {
    const { claims, toolName, callId } = request;
    const startedAt = performance.now();
    let call: AcceptedCall | undefined;
    try {
      const state = await this.lookup.begin(claims, callId);
      const tool = this.registry.find(toolName);
      if (!tool) throw await this.registry.unknown(toolName, state.run);
      call = new AcceptedCall(tool, request, state, this.services);
      this.policy.assertAllows(toolName, call.run);

      const { replayed, result } = await this.answer(call, state);
      await this.noteInspections(call, state, result);
      const reply = { operationId: toolName, callId: callId ?? null, replayed, result };
      await this.finish({ request, tool, run: call.run, reply }, startedAt);
      return reply;
    } catch (error) {
      throw await this.refuse(request, toProblem(error), startedAt, call);
    }
  }

  private async refuse(
    request: CallRequest,
    problem: Problem,
    startedAt: number,
    call?: AcceptedCall,
  ): Promise<Problem> {
    // A revoked token no longer speaks for the run, so it cannot add to the run's records.
    if (problem.status === 401) return problem;
    const refusal = await this.explain(problem, request.claims, request.callId);
    const tool = this.registry.find(request.toolName);
    if (tool && !call?.steps.hasReserved) await this.refusalAudit.record(tool, request, refusal);
    await this.finish(
      { request, tool, run: call?.run, triedOperationId: call?.triedOperationId, refusal },
      startedAt,
    );
    return refusal;
  }

  private async answer(
    call: AcceptedCall,
    { receipt }: CallState,
  ): Promise<Pick<CallReply, 'replayed' | 'result'>> {
    const { tool } = call;
    const repeat = receipt && (await this.repeats.judge(call, receipt));
    if (repeat && 'recorded' in repeat) {
      const { recorded } = repeat;
      return {
        replayed: true,
        result: tool.replay ? await tool.replay(recorded, await argumentsOf(call), call) : recorded,
      };
    }
    if (repeat) call.goOnFrom(repeat.made);
    const result = await (tool.writesOnce ? this.run(call) : this.endings.follow(call, () => this.run(call)));
    return { replayed: call.steps.hasReplayed && !call.steps.hasReserved, result };
  }

  private async run(call: AcceptedCall): Promise<ToolResult> {
    if (call.tool.isOffered) await this.services.authority.assertOffered(call.tool, call.run);
    return call.tool.run(await argumentsOf(call), call);
  }

  /** Only a result that reaches the model lifts a block, so this waits until the tool has ended. */
  private async noteInspections(
    call: AcceptedCall,
    { inspectingSince }: CallState,
    result: ToolResult,
  ): Promise<void> {
    if (!inspectingSince || call.signal.aborted || call.keyless?.isUndelivered) return;
    for (const host of call.hostsShownBy(result))
      await this.inspections.inspected(call.run, host, inspectingSince);
  }

  private async finish(finished: FinishedCall, startedAt: number): Promise<void> {
    const tool = finished.tool?.name;
    if (tool) {
      this.metrics.calls.inc({ tool, outcome: outcomeLabel(finished) });
      this.metrics.callSeconds.observe({ tool }, (performance.now() - startedAt) / 1000);
    }
    for (const listener of this.listeners) {
      try {
        await listener(finished);
      } catch (error) {
        this.logger.error({ message: 'A call listener failed', tool, ...describeError(error) });
      }
    }
  }
}

async function argumentsOf(call: AcceptedCall): Promise<object> {
  const { tool, arguments: given } = call;
  const args =
    typeof given === 'string' ? await inSlices(slicedParseEmbeddedJson(given.trim() || '{}')) : given;
  try {
    return parseDto(tool.arguments, args, { repair: true });
  } catch (error) {
    if (isJsonObject(args)) tool.diagnose?.(args, call);
    throw error;
  }
}

function outcomeLabel({ reply }: FinishedCall): string {
  if (!reply) return 'refused';
  if (reply.replayed) return 'replayed';
  return outcomeOf(reply.result);
}
