import type { CallState, Effect } from '../receipts/index.js';
import type { Run } from '../runs/index.js';
import type { CallRequest } from './call-request.js';
import type { GuardedCall, Safeguards } from './safeguards.js';
import type { ToolCall } from './tool-call.js';
import type { Tool, ToolResult } from './tool.js';

/** The {@link ToolCall} that a tool is given. */
export class AcceptedCall implements ToolCall, GuardedCall {
  run: Run;
  isAudited = false;
  readonly callId?: string;
  readonly arguments: unknown;
  readonly signal: AbortSignal;

  constructor(
    readonly tool: Tool,
    private readonly request: CallRequest,
    private readonly state: CallState,
    private readonly safeguards: Safeguards,
  ) {
    this.run = state.run;
    this.callId = request.callId;
    this.arguments = request.arguments;
    this.signal = request.hangUp.signal;
  }

  reportProgress(done: number, total?: number): void {
    this.request.onProgress?.(done, total);
  }

  recheck({ recent = false } = {}): Promise<Run> {
    return this.safeguards.recheck(this, recent ? 'recent' : 'fresh');
  }

  async inspected(host: string): Promise<void> {
    const { inspectingSince } = this.state;
    if (inspectingSince) await this.safeguards.inspected(this.run, host, inspectingSince);
  }

  once(effect: Effect, perform: () => Promise<ToolResult>): Promise<ToolResult> {
    return this.safeguards.once(this, effect, perform);
  }
}
