import type { Effect, HeldReceipt, Replay } from '../receipts/index.js';
import type { Run } from '../runs/index.js';
import type { KeylessCall } from './call-request.js';
import type { Tool } from './tool.js';

/** One write of a tool call. */
export interface Step {
  number: number;
  /** Of what the tool asked for. */
  digest?: string;
  /** Present if an earlier attempt at the same call has made this write. */
  replay?: Replay;
}

/** A step whose receipt is committed. It must be recorded or released. */
export interface ReservedStep {
  step: Step;
  effect: Effect;
  receipt: HeldReceipt;
  /** Lets those who wait for this step go on. */
  finish(): void;
}

/** A step that has a receipt and is no longer pending. */
export interface EndedStep extends Replay {
  number: number;
  digest?: string;
  apiOperationId: string;
}

/** What the steps need to know of their call. */
export interface SteppingCall {
  readonly tool: Tool;
  readonly run: Run;
  readonly callId?: string;
  readonly keyless?: KeylessCall;
  argumentsDigest(): Promise<string>;
  recheck(): Promise<Run>;
}
