import { Problem } from '../errors/index.js';
import type { JsonObject } from '../json/index.js';
import type { SentWrite, WriteOutcome } from '../receipts/index.js';

type Sent = { outcome: WriteOutcome | 'pending'; sentAt: Date };

const UNDONE =
  'Writes of that script have since been undone, so it cannot go on or be resumed. Leave out what is still done at the host, and send "fresh": true.';
const RESUME_OR_FRESH = (scriptId: string): string =>
  `Send it with "resume": "${scriptId}" to skip the writes that were completed, or with "fresh": true to make every write anew.`;

/** Nobody may say that nothing was sent, since the first call may write at any moment. */
export function callInProgress(): Problem {
  return Problem.of(
    'call_in_progress',
    'The first call with this id has not been answered yet. Wait a moment, then repeat it unchanged to get its result.',
    { retryAfterSeconds: 1, outcome: undefined },
  );
}

export function callIdConflict(): Problem {
  return Problem.of(
    'call_id_conflict',
    'This call id was already used with other arguments. Send a new call under a new id, or repeat the first one unchanged.',
  );
}

export function otherCredential(last: Sent | undefined): Problem {
  const history = last
    ? ` Its last write was sent at ${last.sentAt.toISOString()}, with the outcome ${last.outcome}.`
    : '';
  return Problem.of(
    'call_id_conflict',
    `This call id was used under another credential for the host, so it neither replays nor goes on, and nothing was sent now.${history} That may have been another account. Read the host before you send it under a new id.`,
  );
}

/** Asking again is safe only if the first call's result will be kept for this one. */
export function sameWriteInProgress({ isUndelivered }: { isUndelivered: boolean }): Problem {
  return isUndelivered
    ? Problem.of(
        'call_in_progress',
        'The same write is still being sent for a call that was given up. Wait a moment, then repeat this call: it sends nothing twice, and tells you that result.',
        { retryAfterSeconds: 1 },
      )
    : Problem.of(
        'call_in_progress',
        'The same write is being sent under another call id. Do not send it again, or it may happen twice. Read the host to see its effect.',
      );
}

export function answerOverdue({ sentAt }: Sent): Problem {
  return Problem.of(
    'call_in_progress',
    `The same write was sent at ${sentAt.toISOString()}, and the host has not answered yet. It may still take effect, even if a read shows nothing. Wait, then repeat this call: you are told the answer if one has come.`,
  );
}

export function resumedStillRunning(): Problem {
  return Problem.of(
    'call_in_progress',
    'The script that this call goes on from is still running. Wait a moment, then repeat the call unchanged.',
    { retryAfterSeconds: 1 },
  );
}

export function alreadySent(
  { outcome, sentAt }: Sent,
  what: 'write' | 'call',
  hasSameCredential = true,
): Problem {
  const account = hasSameCredential
    ? ''
    : ' That was under another credential, and so perhaps on another account.';
  return Problem.of(
    'already_sent',
    `The same ${what} was sent at ${sentAt.toISOString()} with the outcome ${outcome}, but its result never reached you.${account} Nothing was sent now. If you mean to make it once more, repeat this call.`,
    { outcome, sentAt },
  );
}

export function inspectionRequired(
  outcome: string,
  guidance = 'Read the host to see whether it took effect; send it again only if it did not.',
): Problem {
  const earlier =
    outcome === 'completed'
      ? 'The same write was sent before and completed, but its result may not have reached you.'
      : 'The same write was sent before, and its outcome is unknown.';
  return Problem.of('inspection_required', `${earlier} ${guidance}`);
}

export function receiptLimit(receiptsPerRun: number): Problem {
  return Problem.of(
    'receipt_limit',
    `This run has made all ${receiptsPerRun} of its writes. Reads and replays still work; further writes need a new run.`,
  );
}

export function callDiverged(): Problem {
  return Problem.of(
    'call_diverged',
    'This call was interrupted after it had written, and would now write something else, so it cannot go on. Read the host to see what is done, then make a new call for the rest.',
  );
}

export function callInterrupted(cause: string): Problem {
  return Problem.of('call_interrupted', `${cause} Repeat the call with the same call id.`);
}

export function holdLost(): Problem {
  return callInterrupted('This process lost its hold on the call.');
}

export function cancelled(): Problem {
  return Problem.of(
    'call_interrupted',
    'The call was stopped before its next write. The same call goes on from there.',
  );
}

export function scriptUnfinished(scriptId: string): Problem {
  return Problem.of(
    'script_unfinished',
    `The same code has already made writes and did not complete. ${RESUME_OR_FRESH(scriptId)}`,
    { scriptId },
  );
}

export function scriptUndone(): Problem {
  return Problem.of('script_conflict', UNDONE);
}

export function scriptNotFound({ hasOtherCredential = false } = {}): Problem {
  const cause = hasOtherCredential
    ? 'That script ran under another credential, perhaps on another account, so its writes cannot stand in for any here.'
    : 'This task, agent and user have no script of that id. Give "resume" the scriptId of an earlier result.';
  return Problem.of('script_not_found', `${cause} Without "resume", every write is sent.`);
}

export function scriptConflict(
  target: string,
  earlier: SentWrite & { jobId: string },
  { isResuming, isSure }: { isResuming: boolean; isSure: boolean },
): Problem {
  const { jobId: scriptId, outcome, status, sentAt } = earlier;
  const made = `The script ${scriptId} sent ${earlier.target} at ${sentAt.toISOString()}, with the outcome ${outcome}.`;
  const detail = isResuming
    ? `${target} was not sent, since it may be an earlier write in another form. ${made} This script has not asked for that one again, byte for byte. Keep that write as it was and send "resume" again, or leave out what is done and send "fresh": true.`
    : `${target} was not sent, since it ${isSure ? 'would' : 'may'} repeat a write of a script that did not complete. ${made} ${RESUME_OR_FRESH(scriptId)}`;
  const conflict = { write: target, earlier: { scriptId, target: earlier.target, outcome, status, sentAt } };
  return Problem.of('script_conflict', detail, { conflict });
}

/** The warning for a write that is sent although it may be an earlier one in another form. */
export function mayRepeat({ jobId, target }: SentWrite & { jobId: string }): string {
  return `The script ${jobId}, which did not complete, also sent ${target}. If this is the same job, that was done twice.`;
}

/** The result of a job that has none of its own, and cannot go on. */
export function endedResult(state: string, scriptId: string, isUndone: boolean): JsonObject {
  const [error, message] =
    state === 'superseded'
      ? [
          'script_superseded',
          isUndone
            ? UNDONE
            : 'Another script has taken the work of this one over, so this call sends nothing more.',
        ]
      : [
          'script_expired',
          `This script was left unfinished for too long, and cannot go on. ${RESUME_OR_FRESH(scriptId)}`,
        ];
  return { ok: false, scriptId, state: 'failed', error, message, logs: [] };
}
