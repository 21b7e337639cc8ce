import type { DeliveryState, WriteOutcome } from '../receipts/index.js';

// All that Hatchway decides about a call or a write that it may have seen before. In each table the first line that
// holds decides. Nothing is given an earlier result in place of being sent unless it is surely the same request.

/** A call id that has been used. */
export function onSameCallId(earlier: EarlierCall): CallVerdict {
  if (!earlier.hasSameArguments) return 'call_id_conflict';
  if (earlier.state === 'running') return 'call_in_progress';
  if (!earlier.hasSameCredentials) return 'other_credential';
  return earlier.state === 'unfinished' ? 'go_on' : 'replay';
}

/** A new call that asks for the same work as an earlier one with several writes, such as the same script. */
export function onSameWork(earlier: EarlierCall, now: NewCall): CallVerdict {
  const { state, delivery, hasWritten } = earlier;
  const isItsRepeat = (now.isKeyless || earlier.hasSameCallId) && (earlier.isFresh || !now.isFresh);
  const mayGoOn = state === 'unfinished' && !earlier.isClosed && now.mayWrite;
  if (!earlier.hasSameCredentials) return 'start';
  if (now.isFresh && !isItsRepeat) return 'start';
  if (state === 'running' && hasWritten && (isItsRepeat || now.isResuming)) return 'call_in_progress';
  if (mayGoOn && (now.isResuming ? earlier.isWaiting : isItsRepeat || !hasWritten)) return 'go_on';
  if (state !== 'running' && delivery === 'awaited') return 'wait';
  if (delivery === 'undelivered' && earlier.hasResult && isItsRepeat && earlier.isOwn && earlier.isLatest)
    return 'replay';
  if (delivery === 'undelivered' && state === 'completed') return 'already_sent';
  if (earlier.isClosed || !hasWritten || now.isResuming || now.isFresh || !now.isJob) return 'start';
  return 'script_unfinished';
}

/** A write that the task has made before, as far as a host would tell. */
export function onSameWrite(earlier: EarlierWrite, now: NewCall): WriteVerdict {
  const { outcome, delivery, isOwn } = earlier;
  const isUntold = delivery === 'undelivered' && !now.isFresh;
  const isNextTry = now.hasOneWrite && earlier.isLatest && earlier.hasSameCredential;
  if (outcome === 'pending' || earlier.isOverdue) return 'call_in_progress';
  if (delivery === 'awaited' && !earlier.isInDoubt) return 'wait';
  if (isUntold && isOwn && isNextTry && earlier.isSameRequest && earlier.hasResult) return 'replay';
  if (isUntold && isOwn && outcome !== 'unknown') return 'already_sent';
  if (earlier.isInspected) return 'send';
  if (isUntold && outcome === 'completed') return isNextTry ? 'inspection_required' : 'already_sent';
  return earlier.isInDoubt ? 'inspection_required' : 'send';
}

/** A write of a script, beside those of the scripts that it resumes, or else of the task's unfinished ones. */
export function onWriteOfJob(
  earlier: WritesOfJobs,
  now: NewCall,
): 'send' | 'send_and_warn' | 'skip' | 'script_conflict' {
  if (now.isFresh) return 'send';
  if (!now.isResuming && (earlier.completedTheSame || earlier.changedTheSameThing)) return 'script_conflict';
  if (!now.isResuming) return earlier.wroteToTheSameUrl ? 'send_and_warn' : 'send';
  if (earlier.completedTheSameBytes) return 'skip';
  if (earlier.triedTheSameBytes) return 'send';
  return earlier.wroteToTheSameUrl ? 'script_conflict' : 'send';
}

export type CallVerdict =
  | 'start'
  | 'go_on'
  | 'replay'
  | 'wait'
  | 'already_sent'
  | 'call_id_conflict'
  | 'call_in_progress'
  | 'other_credential'
  | 'script_unfinished';

export type WriteVerdict =
  'send' | 'replay' | 'wait' | 'already_sent' | 'call_in_progress' | 'inspection_required';

export interface NewCall {
  hasOneWrite: boolean;
  isJob: boolean;
  /** Its caller chose no call id. */
  isKeyless: boolean;
  /** Without any call id it may only read. */
  mayWrite: boolean;
  isResuming: boolean;
  isFresh: boolean;
}

export interface EarlierCall {
  state: 'running' | 'unfinished' | 'completed' | 'failed' | 'superseded' | 'expired';
  hasResult: boolean;
  delivery: DeliveryState;
  hasSameArguments: boolean;
  hasSameCallId: boolean;
  hasSameCredentials: boolean;
  /** The same caller made it. */
  isOwn: boolean;
  isFresh: boolean;
  /** It stopped for an approval, which only this very call can use. */
  isWaiting: boolean;
  /** It, or a call that it resumes, made a write that was not rejected. */
  hasWritten: boolean;
  /** The task has written nothing else on its hosts since it began to. */
  isLatest: boolean;
  /** Its work has been completed, or started afresh. */
  isClosed: boolean;
}

export interface EarlierWrite {
  outcome: WriteOutcome | 'pending';
  hasResult: boolean;
  delivery: DeliveryState;
  /** Its sender is still listening for the host's answer. */
  isOverdue: boolean;
  /** The task has been, or may be, told that its outcome is unknown. */
  isInDoubt: boolean;
  /** This caller has been shown a read of the host since, or has been told the outcome. */
  isInspected: boolean;
  /** The same caller made it. */
  isOwn: boolean;
  hasSameCredential: boolean;
  /** Not only the same to a host, but the same bytes or arguments. */
  isSameRequest: boolean;
  /** The task has written nothing on that host since. */
  isLatest: boolean;
}

/** Only writes that this script has not yet asked for again count. */
export interface WritesOfJobs {
  completedTheSame: boolean;
  completedTheSameBytes: boolean;
  /** Its outcome was `rejected` or `unknown`. */
  triedTheSameBytes: boolean;
  /** With the same method: a completed write, or a PUT or PATCH of unknown outcome. */
  wroteToTheSameUrl: boolean;
  /** That write was a PUT or a PATCH, so "add 10" would now add 20. A POST to the same list is as often a new thing. */
  changedTheSameThing: boolean;
}
