import { setTimeout as delay } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import {
  Database,
  LateChanges,
  type Lease,
  type LeaseKind,
  Leases,
  prepared,
  Stopwatch,
} from '../platform/index.js';
import type { RunClaims } from '../runs/index.js';
import { IS_AWAITED, IS_UNDELIVERED, type ReceiptKey } from './receipt.js';
import { sameWriteInProgress } from './refusals.js';

type CallKey = Pick<ReceiptKey, 'runId' | 'callId'>;

const OF_AWAITED_CALL = '(run_id, call_id) = ($1, $2) AND awaited_until IS NOT NULL';
const DELIVER = prepared(
  `UPDATE runner_receipts SET undelivered_at = NULL, awaited_until = NULL WHERE ${OF_AWAITED_CALL}`,
);
const ABANDON = `UPDATE runner_receipts SET awaited_until = NULL WHERE ${OF_AWAITED_CALL}`;

// Clients number their requests afresh on each connection. So any call in progress with that number may be meant,
// but of those that have been answered only the latest, and a recent one.
const CANCEL = `
  WITH numbered AS (
    SELECT call_id, seq, state, created_at, awaited_until FROM runner_receipts
    WHERE (run_id, caller_request_id) = ($1, $2))
  UPDATE runner_receipts SET undelivered_at = now(), awaited_until = NULL WHERE run_id = $1 AND call_id IN (
    SELECT call_id FROM numbered WHERE ${IS_AWAITED}
    UNION (SELECT call_id FROM numbered WHERE $3 AND (state = 'sending' OR created_at > now() - interval '10 minutes')
      ORDER BY seq DESC LIMIT 1))`;

const TAKE_OVER = `
  UPDATE runner_receipts SET caller_request_id = $3, awaited_until = now() + $4 * interval '1 millisecond'
  WHERE (run_id, call_id) = ($1, $2)`;

// A write that is being sent is left to its own renewal, which would pass over a row that this one has locked.
const RENEW = `
  UPDATE runner_receipts SET awaited_until = now() + $2 * interval '1 millisecond'
  WHERE (run_id, call_id, step) IN (
    SELECT run_id, call_id, step FROM runner_receipts
    WHERE (run_id, call_id) IN (SELECT id->>0, id->>1 FROM unnest($1::json[]) id)
      AND awaited_until IS NOT NULL AND state <> 'sending' FOR UPDATE SKIP LOCKED)`;

const FIND = `
  SELECT call_id AS "callId", ${IS_AWAITED} AS "isAwaited",
    EXISTS (SELECT FROM runner_call_results WHERE (run_id, call_id) = (receipt.run_id, receipt.call_id)) AS "isOver"
  FROM runner_receipts receipt
  WHERE (company_id, run_id, arguments_digest) = ($1, $2, $3) AND ${IS_UNDELIVERED} ORDER BY seq LIMIT 1`;

const FIRST_PAUSE_MS = 5;
const LONGEST_PAUSE_MS = 250;

/**
 * Calls whose caller has no call id to ask with. Their receipts are undelivered from the start, and stay so until the
 * answer has gone out. So a process that dies, or hears of a hang-up late, never lets the same write be sent again.
 */
@Injectable()
export class UndeliveredCalls {
  private readonly leaseKind: LeaseKind = {
    renew: (calls, leaseMs) => this.database.query(RENEW, [calls, leaseMs]).then(() => calls),
  };

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly lateChanges: LateChanges,
    private readonly leases: Leases,
  ) {}

  /** Until the lease ends, no other call is given these results. */
  keepAwaited({ runId, callId }: CallKey): Lease {
    return this.leases.hold(this.leaseKind, JSON.stringify([runId, callId]));
  }

  /** The answer has gone out. It changes nothing if the call has been cancelled on another process. */
  async deliver({ runId, callId }: CallKey): Promise<void> {
    await this.lateChanges.make('A delivery', () => this.database.query(DELIVER, [runId, callId]));
  }

  /** The caller has gone, so its next try may have the results. If this fails, the lease lapses to the same effect. */
  async abandon({ runId, callId }: CallKey): Promise<void> {
    await this.database.query(ABANDON, [runId, callId]).catch(() => undefined);
  }

  /** For calls on any process, and with `mayBeAnswered` for one that has just ended. False if it is not saved yet. */
  cancel({ runId }: RunClaims, callerRequestId: string, mayBeAnswered: boolean): Promise<boolean> {
    return this.lateChanges.make('A cancellation', () =>
      this.database.query(CANCEL, [runId, callerRequestId, mayBeAnswered]),
    );
  }

  /** The results are now awaited by the request `callerRequestId`. If this fails, they wait for one more try. */
  async takeOver({ runId, callId }: CallKey, callerRequestId: string): Promise<void> {
    await this.database
      .query(TAKE_OVER, [runId, callId, callerRequestId, this.settings.limits.leaseMs])
      .catch(() => undefined);
  }

  /** The id of the run's undelivered call with these arguments. Throws a 409 if its caller still waits for it. */
  async find(claims: RunClaims, argumentsDigest: string): Promise<string | undefined> {
    const { companyId, runId } = claims;
    const [found] = await this.database.query<{ callId: string; isAwaited: boolean; isOver: boolean }>(FIND, [
      companyId,
      runId,
      argumentsDigest,
    ]);
    if (!found?.isAwaited) return found?.callId;
    if (!found.isOver) throw sameWriteInProgress({ isUndelivered: false });
    await this.whileAwaited({ runId, callId: found.callId });
    return this.find(claims, argumentsDigest);
  }

  /** A delivery is noted just after its answer has left, so a caller who means to repeat a write may be here first. */
  async whileAwaited({ runId, callId }: CallKey): Promise<void> {
    const waiting = new Stopwatch();
    for (let pauseMs = FIRST_PAUSE_MS; waiting.elapsedMs < this.settings.limits.busyWaitMs; pauseMs *= 2) {
      await delay(Math.min(pauseMs, LONGEST_PAUSE_MS));
      const awaited = await this.database.query(
        `SELECT FROM runner_receipts WHERE (run_id, call_id) = ($1, $2) AND ${IS_AWAITED} LIMIT 1`,
        [runId, callId],
      );
      if (awaited.length === 0) return;
    }
    throw sameWriteInProgress({ isUndelivered: false });
  }
}
