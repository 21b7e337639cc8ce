import { Injectable } from '@nestjs/common';
import { Database, LateChanges } from '../platform/index.js';
import type { RunClaims } from '../runs/index.js';
import { IS_UNDELIVERED } from './receipt.js';

const MARK = `
  UPDATE runner_receipts SET undelivered_at = now() WHERE (run_id, call_id) = ($1, $2) AND undelivered_at IS NULL`;

// Clients number their requests afresh on each connection, so only the latest call with that number, and a recent one, is meant.
const MARK_BY_REQUEST = `
  UPDATE runner_receipts SET undelivered_at = now() WHERE run_id = $1 AND call_id = (
    SELECT call_id FROM runner_receipts
    WHERE (run_id, caller_request_id) = ($1, $2) AND (state = 'sending' OR created_at > now() - interval '10 minutes')
    ORDER BY seq DESC LIMIT 1)`;

/** Calls whose caller has gone and has no call id to ask with. Its next identical write must not be sent. */
@Injectable()
export class UndeliveredCalls {
  constructor(
    private readonly database: Database,
    private readonly lateChanges: LateChanges,
  ) {}

  async mark({ runId }: RunClaims, callId: string): Promise<void> {
    await this.lateChanges.make('An undelivered call', () => this.database.query(MARK, [runId, callId]));
  }

  /** For a cancellation that came after its call had ended, or to another process. False if it is not saved yet. */
  markByRequest({ runId }: RunClaims, callerRequestId: string): Promise<boolean> {
    return this.lateChanges.make('A cancellation', () =>
      this.database.query(MARK_BY_REQUEST, [runId, callerRequestId]),
    );
  }

  /** The id of the run's undelivered call with these arguments. */
  async find({ companyId, runId }: RunClaims, argumentsDigest: string): Promise<string | undefined> {
    const [found] = await this.database.query<{ callId: string }>(
      `SELECT call_id AS "callId" FROM runner_receipts
       WHERE (company_id, run_id, arguments_digest) = ($1, $2, $3) AND ${IS_UNDELIVERED} ORDER BY seq LIMIT 1`,
      [companyId, runId, argumentsDigest],
    );
    return found?.callId;
  }

  /**
   * The call's result is going out to the request `callerRequestId`, which may in turn be cancelled.
   * It never throws: a change that failed may be committed all the same, and the result must then not be withheld.
   */
  async deliver({ runId }: RunClaims, callId: string, callerRequestId: string): Promise<void> {
    await this.database
      .query(
        'UPDATE runner_receipts SET undelivered_at = NULL, caller_request_id = $3 WHERE (run_id, call_id) = ($1, $2)',
        [runId, callId, callerRequestId],
      )
      .catch(() => undefined);
  }
}
