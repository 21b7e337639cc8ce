import { refusal, resultError } from './entry.js';

export const WRITE_ERRORS = {
  call_not_found: refusal(404, 'No write has been sent under this call id.'),
  unknown_write_not_found: refusal(404, 'The run has no such write of unknown outcome.'),
  call_id_conflict: refusal(409, 'The call id was already used with other arguments or another credential.'),
  call_in_progress: refusal(409, 'The same call, or the same write, is still running.'),
  inspection_required: refusal(
    409,
    'The same write may already have happened, so the host must be read first.',
  ),
  already_sent: refusal(
    409,
    'The same write was sent before, and its result never arrived. Repeating the call sends it again.',
  ),
  call_diverged: refusal(
    409,
    'A repeated call wanted a different write than it had made at that point before.',
  ),
  call_interrupted: refusal(503, 'The call made some of its writes, and goes on when it is repeated.'),
  receipt_limit: refusal(409, 'The run has made as many writes as it may.'),
  api_outcome_unknown: resultError('The result of a write was lost, so it may or may not have happened.'),
};
