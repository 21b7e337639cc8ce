import type { Problem } from '../platform/index.js';
import type { Run, RunClaims } from '../runs/index.js';
import type { Tool, ToolResult } from './tool.js';

/** A call whose caller chose no call id, and so cannot ask for its result again. */
export interface KeylessCall {
  /** The caller's own name for the request, by which it may cancel it. */
  readonly requestId: string;
  /** Set once the caller has gone, or the call has been left unfinished. Its writes then wait for a repeat. */
  isUndelivered: boolean;
  /** Called for each receipt that the call takes, since there is then a result to deliver. */
  onReceipt(): void;
}

/** A call of a tool, by whichever way it came in. */
export interface CallRequest {
  claims: RunClaims;
  toolName: string;
  callId?: string;
  keyless?: KeylessCall;
  /** As received: neither checked nor repaired. */
  arguments: unknown;
  /** Abort it when the caller has gone. */
  hangUp: AbortController;
  onProgress?: (done: number, total?: number) => void;
}

export interface CallReply {
  /** The tool's name. */
  operationId: string;
  callId: string | null;
  replayed: boolean;
  result: ToolResult;
}

/** A call that has been answered or refused. */
export type FinishedCall = {
  request: CallRequest;
  /** Absent if no tool has the name that was asked for. */
  tool?: Tool;
  /** Absent if the call was refused before the run's authority was confirmed. */
  run?: Run;
  /** The operation of the call's latest request to a host, if it got that far. */
  triedOperationId?: string;
} & ({ reply: CallReply; refusal?: undefined } | { refusal: Problem; reply?: undefined });

/** The reply waits for a promise that it returns. Its failure is logged, and changes no reply. */
export type CallListener = (call: FinishedCall) => void | Promise<void>;
