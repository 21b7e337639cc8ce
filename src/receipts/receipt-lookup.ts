import { Injectable } from '@nestjs/common';
import { BatchedLookup, currentTurn, Database, givenText, type JsonObject } from '../platform/index.js';
import { Authority, type AuthorityRow, authoritySql, type Run, type RunClaims } from '../runs/index.js';
import { unknownResult } from './outcome.js';
import { ReceiptSealer } from './receipt-sealer.js';
import { type Receipt, RECEIPT_SQL } from './receipt.js';

/** What a call starts from. */
export interface CallState {
  run: Run;
  /** The turn of the event loop in which the database gave it. */
  readIn: symbol;
  /** One of the receipts of this call id, if it has been used. */
  receipt?: Receipt;
  /** The database's time, if the task then had a block that a read could lift. */
  inspectingSince?: string;
}

type Row = AuthorityRow & Receipt & { inspectingSince: string | null };

const CALL_STATE = authoritySql({
  runId: givenText(0),
  columns: `${RECEIPT_SQL},
    (SELECT now()::text FROM runner_receipts blocked
     WHERE (blocked.company_id, blocked.task_id) = (run.company_id, run.task_id) AND blocked.inspectable_at IS NOT NULL
     LIMIT 1) AS "inspectingSince"`,
  joins: `LEFT JOIN runner_receipts receipt ON (receipt.run_id, receipt.call_id) = (run.id, ${givenText(1)})`,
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
    const readIn = currentTurn();
    const receipt = row?.argumentsDigest ? row : undefined;
    // A replay may show a secret again, so it needs the hosts' present word.
    const run = await this.authority.judge(claims, row, receipt ? 'fresh' : 'recent');
    return { run, readIn, receipt, inspectingSince: row!.inspectingSince ?? undefined };
  }

  stepsOf({ runId }: Run, callId: string): Promise<Receipt[]> {
    return this.database.query<Receipt>(
      `SELECT ${RECEIPT_SQL} FROM runner_receipts receipt WHERE (run_id, call_id) = ($1, $2) ORDER BY step`,
      [runId, callId],
    );
  }

  /** Of a receipt that is no longer pending. Taking a `Run` shows that its authority has been checked. */
  resultOf({ runId }: Run, callId: string, { step, sealedResult, apiOperationId }: Receipt): JsonObject {
    return sealedResult
      ? this.sealer.openResult({ runId, callId, step }, sealedResult)
      : unknownResult(apiOperationId);
  }

  /** The result of the latest write that a tool made for the run; one that is still pending counts as unknown. */
  async latestResult(run: Run, tool: string): Promise<JsonObject | undefined> {
    const [latest] = await this.database.query<Receipt & { callId: string }>(
      `SELECT call_id AS "callId", ${RECEIPT_SQL} FROM runner_receipts receipt
       WHERE run_id = $1 AND tool = $2 AND state <> 'copied' ORDER BY seq DESC LIMIT 1`,
      [run.runId, tool],
    );
    return latest && this.resultOf(run, latest.callId, latest);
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
