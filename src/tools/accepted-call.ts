import { currentTurn, type Lease, Problem } from '../platform/index.js';
import { type CallState, type Effect, outcomeOf } from '../receipts/index.js';
import type { Run } from '../runs/index.js';
import type { CallRequest, KeylessCall } from './call-request.js';
import type { CallServices } from './call-services.js';
import type { EndedStep, SteppingCall } from './step.js';
import { Steps } from './steps.js';
import type { RunningScript, ToolCall } from './tool-call.js';
import type { Tool, ToolResult } from './tool.js';

/** The {@link ToolCall} that a tool is given. */
export class AcceptedCall implements ToolCall, SteppingCall {
  run: Run;
  steps: Steps;
  triedOperationId?: string;
  readonly callId?: string;
  readonly keyless?: KeylessCall;
  readonly arguments: unknown;
  script?: RunningScript;
  private digest?: Promise<string>;
  private requestCount = 0;
  private readonly inspectedHosts = new Set<string>();
  private readonly readHosts = new WeakMap<ToolResult, string>();

  constructor(
    readonly tool: Tool,
    private readonly request: CallRequest,
    private readonly state: CallState,
    private readonly services: CallServices,
  ) {
    this.run = state.run;
    this.callId = request.callId;
    this.keyless = request.keyless;
    this.arguments = request.arguments;
    this.steps = new Steps(this, services, []);
  }

  get signal(): AbortSignal {
    return this.script?.stopped ?? this.request.hangUp.signal;
  }

  argumentsDigest(): Promise<string> {
    return (this.digest ??= this.services.sealer.argumentsDigest(
      this.run.runId,
      this.tool.name,
      this.arguments,
    ));
  }

  /** For a repeat of an unfinished call, before the tool runs again. */
  goOnFrom(earlier: readonly EndedStep[]): void {
    this.steps = new Steps(this, this.services, earlier);
  }

  /** The hosts whose state the model learns from `result`. */
  hostsShownBy(result: ToolResult): string[] {
    const read = this.readHosts.get(result);
    return [...(read === undefined ? this.inspectedHosts : this.inspectedHosts.add(read))];
  }

  reportProgress(done: number, total?: number): void {
    this.request.onProgress?.(done, total);
  }

  async recheck({ recent = false } = {}): Promise<Run> {
    return (this.run = await this.services.authority.require(
      this.tool,
      this.run,
      recent ? 'recent' : 'fresh',
    ));
  }

  async recheckIfWaited(): Promise<void> {
    if (currentTurn() !== this.state.readIn) await this.recheck({ recent: true });
  }

  async countRequest(): Promise<void> {
    if (++this.requestCount === 1) return;
    const { rateLimit } = this.services;
    await (this.script
      ? rateLimit.waitForRoom(this.run.runId, this.signal)
      : rateLimit.count(this.run.runId));
  }

  async inspected(host: string): Promise<void> {
    this.inspectedHosts.add(host);
  }

  inspectedIfShown(result: ToolResult, host: string): void {
    this.readHosts.set(result, host);
  }

  async once(effect: Effect, perform: (lease: Lease) => Promise<ToolResult>): Promise<ToolResult> {
    const step = this.steps.next([effect.apiOperationId, effect.write?.fingerprint, effect.auditDetails]);
    const reserved = step.replay ?? (await this.steps.reserve(step, effect));
    if ('result' in reserved) return reserved.result;
    try {
      const result = await perform(reserved.receipt.lease);
      return this.steps.record(reserved, outcomeOf(result), result);
    } catch (error) {
      const isUnsent = error instanceof Problem && error.extensions.outcome === 'not_sent';
      if (!isUnsent) return this.steps.recordFailure(reserved, error);
      await this.steps.release(reserved, error);
      throw error;
    }
  }
}
