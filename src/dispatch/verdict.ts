import type { BodyResult } from '../capture/index.js';
import type { TransportError } from '../hosts/index.js';
import { INSPECT_FIRST } from '../receipts/index.js';

export interface Verdict {
  ok: boolean;
  outcome: 'completed' | 'rejected' | 'read_failed' | 'unknown' | 'not_sent';
  error?: string;
  guidance?: string;
}

const COMPLETED: Verdict = { ok: true, outcome: 'completed' };
const READ_AGAIN = 'A read changes nothing, so it is safe to try again later.';

const REJECTIONS: Record<number, string> = {
  401: "The host did not accept this run's credential. Sending it again will not help; report it.",
  403: 'The host does not allow this for this agent. Do not work around it; report it.',
  404: 'The host found nothing there. Check the ids in pathParams, for instance with a list operation.',
  429: 'The host is limiting requests. Wait as "headers" says, then send it under a new call id.',
};
const REJECTED = 'The host refused the request. Correct it as "data" says, and send it under a new call id.';

/** What an answer means, by its status and by whether its body could be had. */
export function judgeResponse(status: number, failure: BodyResult['failure'], isWrite: boolean): Verdict {
  if (status >= 400 && status < 500 && status !== 408) {
    return { ok: false, outcome: 'rejected', error: 'api_error', guidance: REJECTIONS[status] ?? REJECTED };
  }
  if (status >= 300 && status < 400) {
    return failed(
      isWrite,
      'api_redirect_not_followed',
      'The host answered with a redirect, which is never followed.',
    );
  }
  if (status < 200 || status >= 400)
    return failed(isWrite, 'api_error', isWrite ? 'The host failed.' : READ_AGAIN);
  if (!failure) return COMPLETED;
  const cause = isWrite
    ? `The host answered ${status}, but its response could not be used.`
    : (failure.guidance ?? READ_AGAIN);
  return failed(isWrite, failure.error, cause);
}

/** What it means that no answer came. */
export function judgeTransportFailure(
  { message, mayHaveBeenSent }: TransportError,
  isWrite: boolean,
): Verdict {
  const error = 'api_transport_failure';
  if (mayHaveBeenSent) return failed(isWrite, error, isWrite ? message : `${message} ${READ_AGAIN}`);
  return {
    ok: false,
    outcome: 'not_sent',
    error,
    guidance: `${message} Nothing was sent, so the call can be repeated.`,
  };
}

function failed(isWrite: boolean, error: string, cause: string): Verdict {
  return isWrite
    ? { ok: false, outcome: 'unknown', error, guidance: `${cause} ${INSPECT_FIRST}` }
    : { ok: false, outcome: 'read_failed', error, guidance: cause };
}
