import type { WorkMode } from '../../config/index.js';
import type { Run } from '../runs/index.js';
import type { ToolResult } from './tool.js';

/** Something that must happen at most once. */
export interface Effect {
  /** Names it in the receipt and in the audit log. It holds no content. */
  apiOperationId: string;
  /** The action of the audit record that is committed with the result. */
  auditAction: string;
  /** The work modes that allow it. */
  allowedModes: readonly WorkMode[];
  /** For a write to a host: what makes it the same write, so that a retry under a new call id is caught. */
  write?: { host: string; target: string; fingerprint: string };
}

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

  /**
   * Re-checks the run, commits a receipt, runs `perform` and records its result, which later calls
   * with this id replay. A result whose `outcome` is `not_sent` frees the id, and so does a thrown
   * `Problem` with that outcome. Anything else that is thrown is recorded as `unknown`.
   */
  once(effect: Effect, perform: () => Promise<ToolResult>): Promise<ToolResult>;
}
