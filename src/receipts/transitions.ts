import { prepared, type Statement } from '../platform/index.js';
import { IS_OPEN, IS_UNDELIVERED } from './receipt.js';

// Every change of a receipt's state, each as one statement and so one commit. All but RESERVE can be repeated.

const AUDITED = 'audit_action, company_id, run_id, agent_id, call_id, tool, host, api_operation_id, status';

/** Gives each row of `ended` one audit record. */
const AUDIT = `
  INSERT INTO runner_audit (action, company_id, run_id, agent_id, details)
  SELECT audit_action, company_id, run_id, agent_id, audit_details || jsonb_build_object(
    'callId', call_id, 'tool', tool, 'host', host, 'apiOperationId', api_operation_id, 'status', status, 'outcome', outcome)
  FROM ended`;

/** SQL that changes how often an approval has been used. It opens again when a use is given back. */
function countUse(change: '+ 1' | '- 1'): string {
  return `UPDATE runner_approvals SET used = used ${change}, state = CASE WHEN used ${change} = uses THEN 'used' ELSE 'approved' END`;
}
const IS_USABLE = `state = 'approved' AND expires_at > now()`;

/** For a read, which has no receipt. */
export const USE_APPROVAL = `${countUse('+ 1')} WHERE id = $1 AND ${IS_USABLE} RETURNING id`;
export const GIVE_BACK_APPROVAL = `${countUse('- 1')} WHERE id = $1`;

// The last check before a write leaves: the run, the task and the agent are as they were judged, and nothing is in the way.
const COUNT_RECEIPT = `
  UPDATE runner_runs run SET receipt_count = receipt_count + 1
  FROM runner_tasks task, runner_agents agent
  WHERE run.id = $1 AND run.generation = $2 AND run.status = 'active' AND run.receipt_count < $3::float8
    AND (task.company_id, task.id, task.assignee_agent_id) = (run.company_id, run.task_id, run.agent_id)
    AND (task.work_mode, task.plan_accepted) = ($4, $5)
    AND (agent.company_id, agent.id, agent.status) = (run.company_id, run.agent_id, 'active')
    AND NOT EXISTS (
      SELECT FROM runner_receipts WHERE (company_id, task_id) = ($6, $7) AND write_digest IN ($8, $9) AND ${IS_OPEN})
    AND NOT EXISTS (
      SELECT FROM runner_receipts WHERE (company_id, task_id, write_digest) = ($6, $7, $8) AND ${IS_UNDELIVERED}
        AND (run_id, call_id) <> ($1, $10) AND (run_id = $1 OR outcome = 'completed'))`;
const RECEIPT_COLUMNS = `run_id, company_id, task_id, agent_id, state, write_digest, call_id, step, sender, tool,
  arguments_digest, step_digest, caller_request_id, api_operation_id, audit_action, audit_details, host, sealed_target, unknown_at`;
const RECEIPT_VALUES = `$1, $6, $7, agent_id, 'sending', $8, $10, $11, $12, $13,
  $14, $15, $16, $17, $18, $19, $20, $21, now() + $22 * interval '1 millisecond'`;

/** To `sending`. The unique indexes refuse a step or an open write that is committed while this statement runs. */
export const RESERVE = prepared(`
  WITH counted AS (${COUNT_RECEIPT} RETURNING run.agent_id)
  INSERT INTO runner_receipts (${RECEIPT_COLUMNS}) SELECT ${RECEIPT_VALUES} FROM counted RETURNING call_id`);

/** The same for a write that needs the approval `$23`, which is used up in the same commit or not at all. */
export const RESERVE_APPROVED = `
  WITH approval AS (SELECT id, decided_by FROM runner_approvals WHERE id = $23 AND ${IS_USABLE} FOR UPDATE),
    counted AS (${COUNT_RECEIPT} AND EXISTS (TABLE approval) RETURNING run.agent_id),
    used AS (${countUse('+ 1')} WHERE id = $23 AND EXISTS (TABLE counted))
  INSERT INTO runner_receipts (${RECEIPT_COLUMNS}, approval_id, approved_by)
  SELECT ${RECEIPT_VALUES}, id, decided_by FROM counted, approval RETURNING call_id`;

/** A lease that has lapsed stays lapsed. It never waits for a row, so it cannot deadlock with SETTLE. */
export const RENEW = `
  UPDATE runner_receipts SET unknown_at = now() + $2 * interval '1 millisecond'
  WHERE (run_id, call_id, step) IN (
    SELECT run_id, call_id, step FROM runner_receipts
    WHERE sender = ANY ($1::uuid[]) AND state = 'sending' AND unknown_at > now() FOR UPDATE SKIP LOCKED)
  RETURNING sender`;

export const MAX_SETTLED_TOGETHER = 8;

/**
 * From `sending` to `settled`, for a definite result that comes in time. `SETTLE[n - 1]` takes n results.
 * Each has an UPDATE of its own, because a join that was planned while the table was small would go on scanning it.
 */
export const SETTLE: readonly Statement[] = Array.from({ length: MAX_SETTLED_TOGETHER }, (_, last) => {
  const places = [...Array(last + 1).keys()];
  const updates = places.map((place) => {
    const [runId, callId, step, sender, outcome, status, result, isUndelivered] = parameters(8, place);
    return `result${place} AS (
      UPDATE runner_receipts SET state = 'settled', outcome = ${outcome}, status = ${status}, sealed_result = ${result},
        unknown_at = NULL, undelivered_at = CASE WHEN ${isUndelivered} OR undelivered_at IS NOT NULL THEN now() END
      WHERE (run_id, call_id, step, sender) = (${runId}, ${callId}, ${step}, ${sender}) AND outcome IS NULL
        AND unknown_at > clock_timestamp()
      RETURNING ${AUDITED}, audit_details, outcome, sender)`;
  });
  const all = places.map((place) => `TABLE result${place}`).join(' UNION ALL ');
  return prepared(
    `WITH ${updates.join(', ')}, ended AS (${all}), audited AS (${AUDIT}) SELECT sender FROM ended`,
  );
});

/**
 * To `to_inspect`, for an unknown result, and for a success that comes after the task may have been told "unknown".
 * To `settled` for a late rejection, and where an admin or a read that began after the write had ended has looked.
 */
export const RECORD_DOUBT = `
  WITH ended AS (
    UPDATE runner_receipts receipt SET outcome = $5::text, status = $6, sealed_result = $7,
      unknown_at = CASE $5 WHEN 'unknown' THEN now() WHEN 'completed' THEN least(unknown_at, now()) END,
      undelivered_at = CASE WHEN $8 OR undelivered_at IS NOT NULL THEN now() END,
      (state, inspectable_at) = (
        SELECT CASE WHEN blocks THEN 'to_inspect' ELSE 'settled' END, CASE WHEN blocks THEN ended_at END
        FROM (SELECT now() - $9 * interval '1 millisecond' AS ended_at) write, LATERAL (
          SELECT $5 <> 'rejected' AND write_digest IS NOT NULL AND resolved_at IS NULL
            AND coalesce(inspected_at < ended_at, true)
            AND NOT EXISTS (
              SELECT FROM runner_receipts other WHERE other.sender <> receipt.sender AND other.${IS_OPEN}
                AND (other.company_id, other.task_id, other.write_digest)
                  = (receipt.company_id, receipt.task_id, receipt.write_digest)) AS blocks) judged)
    WHERE (run_id, call_id, step, sender) = ($1, $2, $3, $4) AND sealed_result IS NULL
    RETURNING ${AUDITED}, audit_details, outcome
  ) ${AUDIT}`;

/**
 * Deletes the receipt of a write that never left, and gives its approval back. One that the task has been told is unknown stays,
 * because the task may have sent the write anew, and a retry of this call must not send it as well.
 */
export const RELEASE = `
  WITH ended AS (
    DELETE FROM runner_receipts WHERE (run_id, call_id, step, sender) = ($1, $2, $3, $4) AND state IN ('sending', 'lost')
    RETURNING ${AUDITED}, audit_details || $5::jsonb AS audit_details, 'not_sent' AS outcome, approval_id
  ), uncounted AS (
    UPDATE runner_runs SET receipt_count = receipt_count - 1 WHERE id IN (SELECT run_id FROM ended)
  ), given_back AS (
    ${countUse('- 1')} WHERE id IN (SELECT approval_id FROM ended)
  ) ${AUDIT}`;

/** From `sending` to `lost`. It gives the writes of dead processes their audit record; nothing else waits for it. */
export const LOSE = `
  WITH ended AS (
    UPDATE runner_receipts SET outcome = 'unknown', state = CASE state WHEN 'sending' THEN 'lost' ELSE state END
    WHERE (run_id, call_id, step) IN (
      SELECT run_id, call_id, step FROM runner_receipts WHERE outcome IS NULL AND unknown_at <= now() FOR UPDATE SKIP LOCKED)
    RETURNING ${AUDITED}, audit_details, outcome
  ) ${AUDIT}`;

/**
 * To `to_inspect`, as the task is told of a write that it cannot be sure of. It finds no row if a renewal or a result
 * got there first, and the task must then not be told.
 */
export const TELL = `
  UPDATE runner_receipts SET
    state = CASE WHEN state IN ('sending', 'lost') THEN 'to_inspect' ELSE state END,
    inspectable_at = CASE WHEN ${IS_OPEN} OR undelivered_at IS NOT NULL THEN coalesce(inspectable_at, now()) END
  WHERE (run_id, call_id, step) = ($1, $2, $3) AND (unknown_at <= now() OR (outcome = 'completed' AND ${IS_UNDELIVERED}))
  RETURNING call_id`;

/**
 * From `to_inspect` to `settled`, after the run `$5` has made a read of the host that began at `$4`.
 * An undelivered result that this run can still be given goes on waiting for it.
 */
export const INSPECT = `
  UPDATE runner_receipts SET state = CASE state WHEN 'to_inspect' THEN 'settled' ELSE state END,
    inspectable_at = NULL, inspected_at = $4,
    undelivered_at = CASE WHEN run_id = $5 AND sealed_result IS NOT NULL THEN undelivered_at END
  WHERE (company_id, task_id, host) = ($1, $2, $3) AND inspectable_at <= $4`;

/** To `settled`, at an admin's word. The outcome stays as it is, and the call id stays used. */
export const RESOLVE = `
  UPDATE runner_receipts SET state = 'settled', resolved_at = now(), inspectable_at = NULL, undelivered_at = NULL
  WHERE (run_id, call_id) = ($1, $2) AND unknown_at <= now() AND resolved_at IS NULL RETURNING call_id`;

/**
 * To `copied`: a new call takes over the result of an undelivered write, which then counts as delivered.
 * A copy never becomes unknown in its own right, so that admins see the write once.
 */
export const COPY = `
  WITH delivered AS (
    UPDATE runner_receipts SET undelivered_at = NULL
    WHERE (run_id, call_id, step) = ($1, $2, $3) AND undelivered_at IS NOT NULL
    RETURNING run_id, company_id, agent_id, task_id, write_digest, api_operation_id, audit_action, audit_details, host,
      outcome, status, CASE WHEN outcome = 'unknown' THEN 'infinity'::timestamptz END
  )
  INSERT INTO runner_receipts (run_id, company_id, agent_id, task_id, write_digest, api_operation_id, audit_action,
    audit_details, host, outcome, status, unknown_at, state, sender, call_id, step, tool, arguments_digest, step_digest,
    caller_request_id, sealed_result)
  SELECT *, 'copied', gen_random_uuid(), $4, $5, $6, $7, $8, $9, $10 FROM delivered RETURNING call_id`;

function parameters(count: number, place: number): string[] {
  return Array.from({ length: count }, (_, index) => `$${count * place + index + 1}`);
}
