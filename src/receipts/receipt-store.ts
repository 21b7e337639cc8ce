import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Batcher, Database, type JsonObject, prepared } from '../platform/index.js';
import type { Run } from '../runs/index.js';
import { ReceiptSealer } from './receipt-sealer.js';
import type { Effect, Reservation } from './receipt.js';

export interface NewReceipt {
  run: Run;
  tool: string;
  callId: string;
  argumentsDigest: string;
  effect: Effect;
}

const UNIQUE_VIOLATION = '23505';
const leaseEnd = (milliseconds: string): string => `now() + ${milliseconds} * interval '1 millisecond'`;

/** Ends a statement whose `settled` rows each get one audit record in the same commit. */
const AUDIT_SETTLED = `
  INSERT INTO runner_audit (action, company_id, run_id, agent_id, details)
  SELECT audit_action, company_id, run_id, agent_id, audit_details || jsonb_build_object(
    'callId', call_id, 'tool', tool, 'host', host, 'apiOperationId', api_operation_id, 'status', status, 'outcome', outcome)
  FROM settled`;
const AUDITED = 'audit_action, company_id, run_id, agent_id, call_id, tool, host, api_operation_id, status';

// The last check before a request leaves: the run, the task and the agent are still as they were judged.
const RESERVE = prepared(`
  WITH counted AS (
    UPDATE runner_runs run SET receipt_count = receipt_count + 1
    FROM runner_tasks task, runner_agents agent
    WHERE run.id = $1 AND run.generation = $2 AND run.status = 'active' AND run.receipt_count < $3::float8
      AND (task.company_id, task.id, task.assignee_agent_id) = (run.company_id, run.task_id, run.agent_id)
      AND (task.work_mode, task.plan_accepted) = ($4, $5)
      AND (agent.company_id, agent.id, agent.status) = (run.company_id, run.agent_id, 'active')
    RETURNING run.id, run.company_id, run.agent_id, run.task_id
  )
  INSERT INTO runner_receipts (run_id, company_id, agent_id, task_id, call_id, sender, tool, api_operation_id,
    audit_action, arguments_digest, host, sealed_target, write_digest, blocks_twins, unknown_at, audit_details)
  SELECT *, $6, $7, $8, $9, $10, $11, $12, $13, $14::text, $14 IS NOT NULL, ${leaseEnd('$15')}, $16 FROM counted
  RETURNING call_id`);

// Once the lease has lapsed, the agent may have been told "unknown". A success that comes later must still block its blind retry.
const IS_LATE_SUCCESS = `($4 = 'completed' AND unknown_at <= now())`;
const RECORD_ONE = `
  UPDATE runner_receipts SET outcome = $4::text, status = $5, sealed_result = $6,
    unknown_at = CASE WHEN $4 = 'unknown' THEN now() WHEN ${IS_LATE_SUCCESS} THEN unknown_at END,
    blocks_twins = blocks_twins AND ($4 = 'unknown' OR ${IS_LATE_SUCCESS})
  WHERE (run_id, call_id, sender) = ($1, $2, $3) AND sealed_result IS NULL
  RETURNING ${AUDITED}, audit_details, outcome`;

type Recording = [
  runId: string,
  callId: string,
  sender: string,
  outcome: string,
  status: unknown,
  sealed: Buffer,
];

const MAX_RECORDINGS = 8;

/** By the number of results, less one. Each has its own UPDATE: a join planned on a young table would go on scanning it. */
const RECORD = Array.from({ length: MAX_RECORDINGS }, (_, last) => {
  const places = [...Array(last + 1).keys()];
  const updates = places.map(
    (at) => `one${at} AS (${RECORD_ONE.replace(/(?<=\$)\d/g, (number) => String(6 * at + Number(number)))})`,
  );
  const all = places.map((at) => `TABLE one${at}`).join(' UNION ALL ');
  return prepared(`WITH ${updates.join(', ')}, settled AS (${all}) ${AUDIT_SETTLED}`);
});

const RELEASE = `
  WITH settled AS (
    DELETE FROM runner_receipts WHERE (run_id, call_id, sender) = ($1, $2, $3)
    RETURNING ${AUDITED}, audit_details || $4::jsonb AS audit_details, 'not_sent' AS outcome
  ), uncounted AS (
    UPDATE runner_runs SET receipt_count = receipt_count - 1 WHERE id IN (SELECT run_id FROM settled)
  ) ${AUDIT_SETTLED}`;

// A lease that has lapsed stays lapsed: a twin may already have been told "unknown".
// It never waits for a row, so it cannot deadlock with results that are recorded together.
const RENEW = `
  UPDATE runner_receipts SET unknown_at = ${leaseEnd('$4')}
  WHERE (run_id, call_id) IN (
    SELECT run_id, call_id FROM runner_receipts
    WHERE (run_id, call_id, sender) IN (SELECT * FROM unnest($1::text[], $2::text[], $3::uuid[]))
      AND outcome IS NULL AND unknown_at > now()
    FOR UPDATE SKIP LOCKED)`;

const CLOSE_LAPSED = `
  WITH settled AS (
    UPDATE runner_receipts SET outcome = 'unknown'
    WHERE (run_id, call_id) IN (
      SELECT run_id, call_id FROM runner_receipts WHERE outcome IS NULL AND unknown_at <= now() FOR UPDATE SKIP LOCKED)
    RETURNING ${AUDITED}, audit_details, outcome
  ) ${AUDIT_SETTLED}`;

/** Each change of a receipt's state, as one statement and so one commit. All but `reserve` can be repeated. */
@Injectable()
export class ReceiptStore {
  private readonly recordings = new Batcher(MAX_RECORDINGS, async (batch: Recording[]) => {
    await this.database.query(RECORD[batch.length - 1]!, batch.flat());
  });

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly sealer: ReceiptSealer,
  ) {}

  /** False if the run has changed or is at its limit, the call id is taken, or the same write is open. */
  async reserve(
    reservation: Reservation,
    { run, tool, argumentsDigest, effect }: NewReceipt,
  ): Promise<boolean> {
    const { receiptsPerRun, leaseMs } = this.settings.limits;
    const { workMode, planAccepted } = run.modes[0]!;
    const { apiOperationId, auditAction, auditDetails = {}, write } = effect;
    // Sealing here also proves, before anything is sent, that the result can be sealed.
    const sealedTarget = this.sealer.sealTarget(reservation, write?.target ?? apiOperationId);
    const writeDigest = write && this.sealer.writeDigest(write.host, write.fingerprint);
    try {
      const rows = await this.database.query(RESERVE, [
        ...[run.runId, run.generation, receiptsPerRun, workMode, planAccepted],
        ...[reservation.callId, reservation.sender, tool, apiOperationId, auditAction, argumentsDigest],
        ...[write?.host, sealedTarget, writeDigest, leaseMs, JSON.stringify(auditDetails)],
      ]);
      return rows.length > 0;
    } catch (error) {
      if ((error as { code?: string }).code === UNIQUE_VIOLATION) return false;
      throw error;
    }
  }

  /** Results that arrive together share one commit. */
  async record(reservation: Reservation, result: JsonObject): Promise<void> {
    const { runId, callId, sender } = reservation;
    const status = Number.isInteger(result.status) ? result.status : null;
    const sealed = this.sealer.sealResult(reservation, result);
    await this.recordings.add([runId, callId, sender, outcomeOf(result), status, sealed]);
  }

  async release({ runId, callId, sender }: Reservation, code?: string): Promise<void> {
    await this.database.query(RELEASE, [runId, callId, sender, JSON.stringify({ code })]);
  }

  async renew(reservations: Reservation[]): Promise<void> {
    const columns = (['runId', 'callId', 'sender'] as const).map((key) =>
      reservations.map((held) => held[key]),
    );
    await this.database.query(RENEW, [...columns, this.settings.limits.leaseMs]);
  }

  /** Gives the writes of dead processes their audit record. Nothing else waits for this. */
  async closeLapsed(): Promise<void> {
    await this.database.query(CLOSE_LAPSED);
  }
}

function outcomeOf({ outcome, ok }: JsonObject): string {
  if (outcome === undefined) return ok === false ? 'rejected' : 'completed';
  return outcome === 'completed' || outcome === 'rejected' ? outcome : 'unknown';
}
