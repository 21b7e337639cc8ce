import type { WorkMode } from '../../config/index.js';
import type { AuditDetails, Lease } from '../platform/index.js';
import type { Run } from '../runs/index.js';
import type { WriteOutcome } from './outcome.js';

/** How a request that a rule holds for a person gets its approval. */
export interface ApprovalGate {
  /** The id of an approval that could be used now. */
  find(): Promise<string | undefined>;
  /** Asks for one and throws the refusal. It returns only if one has been given meanwhile. */
  ask(): Promise<void>;
}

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
  /** @internal */
  approval?: ApprovalGate;
  /** For a write to a host: what makes it the same write, so that a retry under a new call id is caught. */
  write?: {
    host: string;
    target: string;
    fingerprint: string;
    /** @internal The fingerprint under which version 0.1 would have blocked this write. */
    formerFingerprint?: () => string;
    /** What to do about an earlier one of unknown outcome, where reading the host is not the answer. */
    guidance?: string;
  };
}

/**
 * - `sending`: its holder may be sending the write, and renews a lease.
 * - `lost`: the lease lapsed with no result. The write may still be under way, so no read says anything about it.
 * - `to_inspect`: the task cannot be sure of the write, and must read the host before it sends the same one again.
 * - `settled`: it blocks nothing.
 * - `copied`: nothing was sent under it. It holds the result of an earlier write that never reached its caller.
 */
export type ReceiptState = 'sending' | 'lost' | 'to_inspect' | 'settled' | 'copied';

/** The step of a call whose one write is the whole call. */
export const WHOLE_CALL = 0;

export interface ReceiptKey {
  runId: string;
  callId: string;
  step: number;
}

export interface NewReceipt {
  run: Run;
  tool: string;
  callId: string;
  step: number;
  argumentsDigest: string;
  /** Of what the tool asked for in this step, so that a repeat of the call can be told from a different write. */
  stepDigest?: string;
  /** The caller's own name for a call that has no call id of its choosing. */
  callerRequestId?: string;
  effect: Effect;
  /** Of the approval that the receipt uses up. */
  approvalId?: string;
}

/** The right to perform one effect. Only its holder can renew, record or release the receipt. */
export interface HeldReceipt extends ReceiptKey {
  sender: string;
  lease: Lease;
}

export interface Receipt {
  step: number;
  apiOperationId: string;
  argumentsDigest: string;
  stepDigest: string | null;
  outcome: WriteOutcome | 'pending';
  /** Absent while pending, and when the sender never came back. */
  sealedResult: Buffer | null;
}

/** SQL for the outcome of the row `receipt`. A pending one is unknown from the moment its lease lapses. */
export const OUTCOME_SQL = `coalesce(receipt.outcome, CASE WHEN receipt.unknown_at > now() THEN 'pending' ELSE 'unknown' END)`;

/** SQL for the fields of a {@link Receipt}, from the row `receipt`. */
export const RECEIPT_SQL = `receipt.step, receipt.api_operation_id AS "apiOperationId", receipt.arguments_digest AS "argumentsDigest",
  receipt.step_digest AS "stepDigest", ${OUTCOME_SQL} AS outcome, receipt.sealed_result AS "sealedResult"`;

/** SQL for the states in which a receipt keeps its task from sending the same write. */
export const IS_OPEN = `state IN ('sending', 'lost', 'to_inspect')`;

/** SQL for a result that is not known to have reached its caller, who has no call id to ask with. */
export const IS_UNDELIVERED = `undelivered_at > now() - interval '1 hour'`;

/** SQL for an undelivered result whose caller may still be there, and may be given it at any moment. */
export const IS_AWAITED = `coalesce(awaited_until > now(), false)`;

/** SQL for a receipt that must outlive its run. It may be null for one that need not. */
export const BLOCKS_A_REPEAT = `(${IS_OPEN} OR ${IS_UNDELIVERED})`;
