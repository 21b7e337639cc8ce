import { Injectable } from '@nestjs/common';
import { BatchedLookup, Database, type JsonObject, Problem } from '../platform/index.js';
import { Authority, type AuthorityRow, authoritySql, type Run, type RunClaims } from '../runs/index.js';
import { ReceiptSealer } from './receipt-sealer.js';
import { OUTCOME_SQL, type Receipt, unknownResult } from './receipt.js';

/** What a call starts from. */
export interface CallState {
  run: Run;
  /** Of this call id, if it has been used. */
  receipt?: Receipt;
  /** The database's time, if the task then had a write of unknown outcome that a read could clear. */
  inspectingSince?: string;
}

export interface CallStatus {
  callId: string;
  tool: string;
  apiOperationId: string;
  outcome: Receipt['outcome'];
  status: number | null;
}

type Row = AuthorityRow & Receipt & { inspectingSince: string | null };

const CALL_STATE = authoritySql({
  columns: `
    (SELECT now()::text FROM runner_receipts open
     WHERE (open.company_id, open.task_id) = (run.company_id, run.task_id) AND open.blocks_twins AND open.unknown_at <= now()
     LIMIT 1) AS "inspectingSince",
    receipt.api_operation_id AS "apiOperationId", receipt.sealed_result AS "sealedResult",
    receipt.arguments_digest AS "argumentsDigest", ${OUTCOME_SQL} AS outcome`,
  joins: 'LEFT JOIN runner_receipts receipt ON (receipt.run_id, receipt.call_id) = (run.id, $2)',
});

/** Reads receipts on behalf of the run that they belong to. */
@Injectable()
export class ReceiptLookup {
  private readonly states: BatchedLookup<Row>;

  constructor(
    private readonly database: Database,
    private readonly authority: Authority,
    private readonly sealer: ReceiptSealer,
  ) {
    this.states = new BatchedLookup(database, CALL_STATE);
  }

  /** Checks the run's authority and finds the call's receipt, in one round trip. */
  async begin(claims: RunClaims, callId: string | undefined): Promise<CallState> {
    const row = await this.states.find(claims.runId, callId);
    const receipt = row?.argumentsDigest ? row : undefined;
    // A replay may show a secret again, so it needs the hosts' present word.
    const run = await this.authority.judge(claims, row, receipt ? 'fresh' : 'recent');
    return { run, receipt, inspectingSince: row!.inspectingSince ?? undefined };
  }

  /** Of a receipt that is no longer pending. Taking a `Run` shows that its authority has been checked. */
  resultOf(
    { runId }: Run,
    callId: string,
    { sealedResult, apiOperationId }: Omit<Receipt, 'argumentsDigest' | 'outcome'>,
  ): JsonObject {
    return sealedResult
      ? this.sealer.openResult({ runId, callId }, sealedResult)
      : unknownResult(apiOperationId);
  }

  /** The result of the run's latest call of a tool; one that is still pending counts as unknown. */
  async latestResult(run: Run, tool: string): Promise<JsonObject | undefined> {
    const [latest] = await this.database.query<Receipt & { callId: string }>(
      `SELECT call_id AS "callId", api_operation_id AS "apiOperationId", sealed_result AS "sealedResult"
       FROM runner_receipts WHERE run_id = $1 AND tool = $2 ORDER BY seq DESC LIMIT 1`,
      [run.runId, tool],
    );
    return latest && this.resultOf(run, latest.callId, latest);
  }

  /** Holds no content, so a run may still ask after it has ended. */
  async statusOf(claims: RunClaims, callId: string): Promise<CallStatus> {
    await this.authority.statusOf(claims);
    const [status] = await this.database.query<CallStatus>(
      `SELECT call_id AS "callId", tool, api_operation_id AS "apiOperationId", ${OUTCOME_SQL} AS outcome, status
       FROM runner_receipts receipt WHERE run_id = $1 AND call_id = $2`,
      [claims.runId, callId],
    );
    if (status) return status;
    throw Problem.of(
      'call_not_found',
      'No write has been sent under this call id so far. Reads leave no receipt.',
    );
  }

  /** False where that cannot be known: a deleted run's receipts are gone. */
  async wasNeverUsed(runId: string, callId: string): Promise<boolean> {
    const proofs = await this.database.query(
      `SELECT FROM runner_runs WHERE id = $1 AND status <> 'deleted'
       AND NOT EXISTS (SELECT FROM runner_receipts WHERE run_id = $1 AND call_id = $2)`,
      [runId, callId],
    );
    return proofs.length > 0;
  }
}
