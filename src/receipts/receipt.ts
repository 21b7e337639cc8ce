import type { WorkMode } from '../../config/index.js';
import { type AuditDetails, type JsonObject, Problem } from '../platform/index.js';

/** Something that must happen at most once. */
export interface Effect {
  /** Names it in the receipt and in the audit log. It holds no content. */
  apiOperationId: string;
  /** The action of the audit record that is committed with the result. */
  auditAction: string;
  /** Added to that record. */
  auditDetails?: AuditDetails;
  /** The work modes that allow it. */
  allowedModes: readonly WorkMode[];
  /** For a write to a host: what makes it the same write, so that a retry under a new call id is caught. */
  write?: {
    host: string;
    target: string;
    fingerprint: string;
    /** What to do about an earlier one of unknown outcome, where reading the host is not the answer. */
    guidance?: string;
  };
}

/** The right to perform one effect. Only its holder can renew, record or release the receipt. */
export interface Reservation {
  runId: string;
  callId: string;
  sender: string;
}

export type Outcome = 'completed' | 'rejected' | 'unknown';

export interface Receipt {
  apiOperationId: string;
  argumentsDigest: string;
  outcome: Outcome | 'pending';
  /** Absent while pending, and when the sender never came back. */
  sealedResult: Buffer | null;
}

/** SQL for the outcome of the row `receipt`. A pending one is unknown from the moment its lease lapses. */
export const OUTCOME_SQL = `coalesce(receipt.outcome, CASE WHEN receipt.unknown_at > now() THEN 'pending' ELSE 'unknown' END)`;

export const INSPECT_FIRST =
  "The write may or may not have happened. Inspect the host's state with a read before any further write, and do not simply send it again.";

/** The result of an effect whose real one was lost. */
export function unknownResult(apiOperationId: string): JsonObject {
  return {
    ok: false,
    status: null,
    apiOperationId,
    outcome: 'unknown',
    error: 'api_outcome_unknown',
    guidance: INSPECT_FIRST,
  };
}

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
