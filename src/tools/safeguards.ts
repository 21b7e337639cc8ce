import { Injectable, Logger } from '@nestjs/common';
import { describeError, invalidArguments, Problem } from '../platform/index.js';
import { Policy } from '../policy/index.js';
import { type Effect, Receipts, type Reservation, unknownResult, UnknownWrites } from '../receipts/index.js';
import { Authority, HostStandings, type Run, type StandingAge } from '../runs/index.js';
import type { Tool, ToolResult } from './tool.js';

/** A call as the safeguards see it. They keep `run` and `isAudited` up to date. */
export interface GuardedCall {
  run: Run;
  /** It has taken a receipt, and the end of each receipt is audited. */
  isAudited: boolean;
  readonly tool: Tool;
  readonly callId?: string;
  /** As received. */
  readonly arguments: unknown;
}

const RESERVE_ATTEMPTS = 3;

/** What stands between a tool and its effects. Tools reach it through their `ToolCall`. */
@Injectable()
export class Safeguards {
  private readonly logger = new Logger(Safeguards.name);

  constructor(
    private readonly authority: Authority,
    private readonly policy: Policy,
    private readonly receipts: Receipts,
    private readonly standings: HostStandings,
    private readonly unknownWrites: UnknownWrites,
  ) {}

  async assertOffered({ tool, run }: GuardedCall): Promise<void> {
    if ((await tool.isOffered?.(run)) ?? true) return;
    // Where the work mode is the reason, say so: unlike the others, it may pass.
    if (await tool.isOffered!({ ...run, modes: [{ workMode: 'standard', planAccepted: false }] })) {
      this.policy.assertModeAllows(run, []);
    }
    throw Problem.of(
      'tool_unavailable',
      `${tool.name} is not offered to this run. Use the tools that are listed.`,
    );
  }

  async recheck(call: GuardedCall, age: StandingAge): Promise<Run> {
    call.run = await this.authority.require(call.run, age);
    this.policy.assertAllows(call.tool.name, call.run);
    await this.assertOffered(call);
    return call.run;
  }

  async once(call: GuardedCall, effect: Effect, perform: () => Promise<ToolResult>): Promise<ToolResult> {
    const reservation = await this.reserve(call, effect);
    call.isAudited = true;
    let result: ToolResult;
    try {
      result = await perform();
    } catch (error) {
      if (error instanceof Problem && error.extensions.outcome === 'not_sent') {
        await this.receipts.release(reservation, error.code);
        throw error;
      }
      this.logger.error({ message: 'An effect broke off', tool: call.tool.name, ...describeError(error) });
      result = unknownResult(effect.apiOperationId);
    }
    if (result.outcome !== 'not_sent') return this.receipts.record(reservation, result);
    await this.receipts.release(reservation);
    return result;
  }

  /** Failing here only leaves the block in place, which is no reason to withhold the read's result. */
  async inspected(run: Run, host: string, since: string): Promise<void> {
    await this.unknownWrites.inspected(run, host, since).catch((error: unknown) => {
      this.logger.warn({ message: 'An inspection could not be noted', ...describeError(error) });
    });
  }

  private async reserve(call: GuardedCall, effect: Effect): Promise<Reservation> {
    const { tool, callId } = call;
    if (callId === undefined) {
      throw invalidArguments(
        'A write needs a "callId". Send a new one, and the same one again for any retry.',
      );
    }
    const argumentsDigest = this.receipts.digestOf(call.run.runId, tool.name, call.arguments);
    // The reservation itself checks all that the database knows of the run. Only hosts and tools know more.
    if (tool.isOffered || this.standings.hasAnyFor(call.run)) await this.recheck(call, 'fresh');

    for (let attempt = 1; attempt <= RESERVE_ATTEMPTS; attempt++) {
      const { run } = call;
      this.policy.assertAllows(tool.name, run);
      this.policy.assertModeAllows(run, effect.allowedModes);
      const reservation = await this.receipts.reserve({
        run,
        tool: tool.name,
        callId,
        argumentsDigest,
        effect,
      });
      if (reservation) return reservation;
      await this.recheck(call, 'fresh');
    }
    throw Problem.of('run_changing', 'The run keeps changing. Repeat the call with the same call id.');
  }
}
