import type { Effect } from '../receipts/index.js';
import type { Run } from '../runs/index.js';
import type { ToolResult } from './tool.js';

/** One accepted call: who makes it, and the safeguards that a tool runs its effects through. */
export interface ToolCall {
  /** As it stood at the latest check. */
  readonly run: Run;
  readonly callId?: string;
  /** Aborted when the caller hangs up. Reads may stop then; effects go on. */
  readonly signal: AbortSignal;

  /** Tells a caller that listens, as MCP clients may, how far a long call has come. */
  reportProgress(done: number, total?: number): void;

  /**
   * Reads the run again and applies the policy and the tool's `isOffered`; throws the refusal.
   * Hosts that have a word on the run are asked afresh, unless `recent` lets it be a second old.
   */
  recheck(options?: { recent?: boolean }): Promise<Run>;

  /** A read of this host has succeeded, so the task may repeat its writes there whose outcome was unknown. */
  inspected(host: string): Promise<void>;

  /**
   * Re-checks the run, commits a receipt, runs `perform` and records its result, which later calls
   * with this id replay. A result whose `outcome` is `not_sent` frees the id, and so does a thrown
   * `Problem` with that outcome. Anything else that is thrown is recorded as `unknown`.
   */
  once(effect: Effect, perform: () => Promise<ToolResult>): Promise<ToolResult>;
}
