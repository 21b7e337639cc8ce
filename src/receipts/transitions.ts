import { prepared } from '../platform/index.js';
import { IS_AWAITED, IS_OPEN, IS_UNDELIVERED } from './receipt.js';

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

/** The columns of a new receipt that its sender supplies as they are. */
const SUPPLIED = `run_id, company_id, task_id, write_digest, call_id, step, sender, tool, arguments_digest, step_digest,
  caller_request_id, api_operation_id, audit_action, audit_details, host`;

/** SQL for the end of a lease of `ms` milliseconds. */
const inMs = (ms: string): string => `now() + ${ms} * interval '1 millisecond'`;

/** SQL for `undelivered_at` and `awaited_until` of a new receipt, which only a keyless call has. */
function undelivered(callerRequestId: string, leaseMs: string): string {
  const ifKeyless = (time: string): string => `CASE WHEN ${callerRequestId} IS NOT NULL THEN ${time} END`;
  return `${ifKeyless('now()')}, ${ifKeyless(inMs(leaseMs))}`;
}

// The last check before a write leaves: the run, the task and the agent are as they were judged, and nothing is in the way.
const JUDGE = `
  SELECT run.agent_id, run.receipt_count FROM runner_runs run, runner_tasks task, runner_agents agent
  WHERE (run.id, run.generation, run.status) = (wanted.run_id, wanted.generation, 'active')
    AND (task.company_id, task.id, task.assignee_agent_id) = (run.company_id, run.task_id, run.agent_id)
    AND (task.work_mode, task.plan_accepted) = (wanted.work_mode, wanted.plan_accepted)
    AND (agent.company_id, agent.id, agent.status) = (run.company_id, run.agent_id, 'active')
    AND NOT EXISTS (
      SELECT FROM runner_receipts WHERE (company_id, task_id) = (wanted.company_id, wanted.task_id)
        AND write_digest IN (wanted.write_digest, wanted.former_digest) AND ${IS_OPEN})
    AND NOT EXISTS (
      SELECT FROM runner_receipts WHERE (company_id, task_id) = (wanted.company_id, wanted.task_id)
        AND write_digest = wanted.write_digest AND ${IS_UNDELIVERED}
        AND (run_id, call_id) <> (wanted.run_id, wanted.call_id) AND (run_id = wanted.run_id OR outcome = 'completed'))`;

/**
 * To `sending`, for each receipt in the JSON list `$1` that passes the check and fits its run's limit, under a lease of `$2` ms.
 * The unique indexes pass over a step or an open write that is in the same list, or is committed while this runs.
 * Two lists with the same writes insert them in the same order, and so cannot deadlock.
 */
function reserve({ skipsLockedRuns = false, usesApproval = false }): string {
  const ifApproved = (sql: string): string => (usesApproval ? sql : '');
  return `
  WITH ${ifApproved(`approval AS (SELECT id, decided_by FROM runner_approvals WHERE id = $3 AND ${IS_USABLE} FOR UPDATE),`)}
  judged AS (
    SELECT *, receipt_count + row_number() OVER (PARTITION BY run_id) AS new_count
    FROM json_to_recordset($1) wanted (run_id text, company_id text, task_id text, write_digest text, call_id text, step int,
        sender uuid, tool text, arguments_digest text, step_digest text, caller_request_id text, api_operation_id text,
        audit_action text, audit_details jsonb, host text, sealed_target text, former_digest text, generation int,
        work_mode text, plan_accepted boolean, max_receipts float8),
      LATERAL (${JUDGE} ${ifApproved('AND EXISTS (TABLE approval)')}
        FOR NO KEY UPDATE OF run ${skipsLockedRuns ? 'SKIP LOCKED' : ''}) run
  ), reserved AS (
    INSERT INTO runner_receipts (${SUPPLIED}, agent_id, state, sealed_target, unknown_at, undelivered_at, awaited_until
      ${ifApproved(', approval_id, approved_by')})
    SELECT ${SUPPLIED}, agent_id, 'sending', decode(sealed_target, 'base64'), ${inMs('$2')},
      ${undelivered('caller_request_id', '$2')} ${ifApproved(', id, decided_by')}
    FROM judged ${ifApproved(', approval')}
    WHERE max_receipts IS NULL OR new_count <= max_receipts
    ORDER BY write_digest ON CONFLICT DO NOTHING RETURNING run_id, sender
  ), counted AS (
    UPDATE runner_runs run SET receipt_count = receipt_count + (SELECT count(*) FROM reserved WHERE run_id = run.id)
    WHERE id = ANY (ARRAY(SELECT run_id FROM reserved))
  ) ${ifApproved(`, used AS (${countUse('+ 1')} WHERE id = $3 AND EXISTS (TABLE reserved))`)}
  SELECT sender FROM reserved`;
}

/** For the receipts of one run. It waits for the run's row. */
export const RESERVE = prepared(reserve({}));
/** For those of several runs. It leaves out a run whose row is locked, so that no run waits for another. */
export const RESERVE_ACROSS_RUNS = prepared(reserve({ skipsLockedRuns: true }));
/** For one write that needs the approval `$3`, which is used up in the same commit or not at all. */
export const RESERVE_APPROVED = reserve({ usesApproval: true });

/** A lease that has lapsed stays lapsed. It never waits for a row, so it cannot deadlock with SETTLE. */
export const RENEW = `
  UPDATE runner_receipts SET unknown_at = ${inMs('$2')},
    awaited_until = CASE WHEN awaited_until IS NOT NULL THEN ${inMs('$2')} END
  WHERE (run_id, call_id, step) IN (
    SELECT run_id, call_id, step FROM runner_receipts
    WHERE sender = ANY ($1::uuid[]) AND state = 'sending' AND unknown_at > now() FOR UPDATE SKIP LOCKED)
  RETURNING sender`;

/**
 * From `sending` to `settled`, for each definite result in the JSON list `$1` that comes in time.
 * The test of the outcome also makes the planner expect few rows, and so look each one up by its key.
 */
export const SETTLE = prepared(`
  WITH ended AS (
    UPDATE runner_receipts receipt SET state = 'settled', outcome = new_outcome, status = new_status,
      sealed_result = decode(result, 'base64'), unknown_at = NULL,
      undelivered_at = CASE WHEN is_undelivered OR undelivered_at IS NOT NULL THEN now() END
    FROM json_to_recordset($1) AS ending (of_run text, of_call text, of_step int, of_sender uuid, new_outcome text,
      new_status int, result text, is_undelivered boolean)
    WHERE new_outcome IN ('completed', 'rejected') AND (run_id, call_id, step, sender) = (of_run, of_call, of_step, of_sender)
      AND outcome IS NULL AND unknown_at > clock_timestamp()
    RETURNING ${AUDITED}, audit_details, outcome, sender
  ), audited AS (${AUDIT}) SELECT sender FROM ended`);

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
 * To `copied`: a new call takes over the result of an undelivered write, and with it the duty to deliver it.
 * A copy never becomes unknown in its own right, so that admins see the write once.
 */
export const COPY = `
  WITH delivered AS (
    UPDATE runner_receipts SET undelivered_at = NULL
    WHERE (run_id, call_id, step) = ($1, $2, $3) AND undelivered_at IS NOT NULL AND NOT ${IS_AWAITED}
    RETURNING run_id, company_id, agent_id, task_id, write_digest, api_operation_id, audit_action, audit_details, host,
      outcome, status, CASE WHEN outcome = 'unknown' THEN 'infinity'::timestamptz END
  )
  INSERT INTO runner_receipts (run_id, company_id, agent_id, task_id, write_digest, api_operation_id, audit_action,
    audit_details, host, outcome, status, unknown_at, state, sender, call_id, step, tool, arguments_digest, step_digest,
    caller_request_id, sealed_result, undelivered_at, awaited_until)
  SELECT *, 'copied', gen_random_uuid(), $4, $5, $6, $7, $8, $9, $10, ${undelivered('$9::text', '$11')}
  FROM delivered RETURNING call_id`;
