import { Problem } from '../platform/index.js';

export function callInProgress(): Problem {
  return Problem.of(
    'call_in_progress',
    'The first call with this id has not been answered yet. Wait a moment, then repeat it unchanged to get its result.',
    { retryAfterSeconds: 1 },
  );
}

export function callIdConflict(): Problem {
  return Problem.of(
    'call_id_conflict',
    'This call id was already used with other arguments. Send a new call under a new id, or repeat the first one unchanged.',
  );
}

/** Asking again is safe only if the first call's result will be kept for this one. */
export function sameWriteInProgress({ isUndelivered }: { isUndelivered: boolean }): Problem {
  return isUndelivered
    ? Problem.of(
        'call_in_progress',
        'The same write is still being sent for a call that was given up. Wait a moment, then repeat this call: it sends nothing, and gets that result.',
        { retryAfterSeconds: 1 },
      )
    : Problem.of(
        'call_in_progress',
        'The same write is being sent under another call id. Do not send it again, or it may happen twice. Read the host to see its effect.',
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

export function committedTooSlowly(): Problem {
  return Problem.of(
    'database_unavailable',
    'The receipt took too long to commit. Repeat the call with the same call id.',
  );
}
