import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Database, type LeaseKind, prepared, type Queryable } from '../platform/index.js';
import { type RunAttachment, Runs } from '../runs/index.js';

// A script is open from its start until it has a result. While it is open, at most one process holds its lease.

export type EndState = 'completed' | 'failed' | 'unknown';

export interface NewScript {
  id: string;
  familyId: string;
  runId: string;
  callId: string;
  ownerDigest: string;
  codeDigest: string;
  argumentsDigest: string;
  /** Names this one attempt. */
  holder: string;
  /** Where the script's clock begins, in milliseconds since the epoch. */
  startedAt: number;
}

export interface ClaimedRow {
  id: string;
  familyId: string;
  journalLength: number;
  startedAt: number;
  /** An earlier script of the same code that wrote and was never completed. */
  unfinishedId: string | null;
}

export interface ScriptRow {
  id: string;
  argumentsDigest: string;
  state: 'open' | 'abandoned' | EndState;
  sealedResult: Buffer | null;
}

// Losing this commit to a crash of the database costs nothing: every later statement needs the row, and is durable.
const NOT_DURABLY = `(SELECT set_config('synchronous_commit', 'off', true))`;

const CLAIM = prepared(`
  INSERT INTO runner_scripts AS script
    (id, family_id, run_id, call_id, owner_digest, code_digest, arguments_digest, holder, started_at, lease_until, state)
  SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, now() + $10 * interval '1 ms', 'open' FROM ${NOT_DURABLY} setting
  ON CONFLICT (run_id, call_id) DO UPDATE SET holder = excluded.holder, lease_until = excluded.lease_until,
      started_at = CASE script.journal_length WHEN 0 THEN excluded.started_at ELSE script.started_at END
    WHERE script.state = 'open' AND script.lease_until < now() AND script.arguments_digest = excluded.arguments_digest
  RETURNING id, family_id AS "familyId", journal_length AS "journalLength", started_at AS "startedAt", (
    SELECT earlier.id FROM runner_scripts earlier
    WHERE earlier.code_digest = script.code_digest AND earlier.id <> script.id
      AND NOT EXISTS (
        SELECT FROM runner_scripts later
        WHERE later.family_id = earlier.family_id AND later.seq >= earlier.seq AND later.state = 'completed')
      AND EXISTS (
        SELECT FROM runner_scripts member JOIN runner_receipts receipt USING (run_id, call_id)
        WHERE member.family_id = earlier.family_id AND receipt.outcome IS DISTINCT FROM 'rejected')
    ORDER BY earlier.seq DESC LIMIT 1
  ) AS "unfinishedId"`);

const FIND = `
  SELECT id, arguments_digest AS "argumentsDigest", state, sealed_result AS "sealedResult"
  FROM runner_scripts WHERE run_id = $1 AND call_id = $2`;

const FAMILY_OF = `SELECT family_id AS "familyId" FROM runner_scripts WHERE id = $1 AND owner_digest = $2`;

const RENEW = `
  UPDATE runner_scripts SET lease_until = now() + $2 * interval '1 ms'
  WHERE holder = ANY($1) AND state = 'open' AND lease_until > now() RETURNING holder`;

const APPEND = prepared(`
  WITH script AS (
    UPDATE runner_scripts SET journal_length = $3 + 1
    WHERE id = $1 AND holder = $2 AND journal_length = $3 AND state = 'open' RETURNING id
  )
  INSERT INTO runner_script_journal SELECT id, $3, $4 FROM script RETURNING position`);

// The parts that are read at once take about 8 MiB.
const PARTS_FROM = `
  SELECT position, sealed_entries AS sealed FROM (
    SELECT *, sum(length(sealed_entries)) OVER (ORDER BY position) - length(sealed_entries) AS bytes_before
    FROM runner_script_journal WHERE script_id = $1 AND position >= $2
  ) part WHERE bytes_before < 8388608 ORDER BY position`;

const RELEASE = `
  UPDATE runner_scripts SET lease_until = '-infinity' WHERE run_id = $1 AND call_id = $2 AND holder = $3`;

const FORGET = prepared(`
  DELETE FROM runner_scripts USING ${NOT_DURABLY} setting WHERE id = $1 AND holder = $2`);

const thenDeleteJournal = (update: string): string => `
  WITH script AS (${update} RETURNING id),
    journal AS (DELETE FROM runner_script_journal WHERE script_id IN (SELECT id FROM script))
  SELECT id FROM script`;

const END = thenDeleteJournal(
  `UPDATE runner_scripts SET state = $3, sealed_result = $4 WHERE id = $1 AND holder = $2`,
);

const ABANDON_FAMILY = thenDeleteJournal(`
  UPDATE runner_scripts SET state = 'abandoned', holder = gen_random_uuid()
  WHERE family_id = $1 AND state = 'open' AND lease_until < now()
    AND NOT EXISTS (SELECT FROM runner_scripts WHERE run_id = $2 AND call_id = $3)`);

const ABANDON_RUN = thenDeleteJournal(
  `UPDATE runner_scripts SET state = 'abandoned' WHERE run_id = $1 AND state = 'open'`,
);

// The run's receipts go too, and without them no script of the same family could be resumed safely.
const ERASE = `
  DELETE FROM runner_scripts WHERE family_id IN (SELECT family_id FROM runner_scripts WHERE run_id = $1)`;

const UNIQUE_VIOLATION = '23505';

/** Each change of a script's row, as one statement. */
@Injectable()
export class ScriptRows implements LeaseKind, RunAttachment, OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly runs: Runs,
  ) {}

  onModuleInit(): void {
    this.runs.attach(this);
  }

  /** Opens the script, or takes over one whose lease has lapsed. Gives nothing if it can do neither. */
  async claim(script: NewScript, leaseMs: number): Promise<ClaimedRow | undefined> {
    const { id, familyId, runId, callId, ownerDigest, codeDigest, argumentsDigest, holder, startedAt } =
      script;
    const values = [
      id,
      familyId,
      runId,
      callId,
      ownerDigest,
      codeDigest,
      argumentsDigest,
      holder,
      startedAt,
      leaseMs,
    ];
    try {
      return (await this.database.query<ClaimedRow>(CLAIM, values))[0];
    } catch (error) {
      // Another script of the family is open.
      if ((error as { code?: string }).code === UNIQUE_VIOLATION) return undefined;
      throw error;
    }
  }

  async find(runId: string, callId: string): Promise<ScriptRow | undefined> {
    return (await this.database.query<ScriptRow>(FIND, [runId, callId]))[0];
  }

  async familyOf(id: string, ownerDigest: string): Promise<string | undefined> {
    return (await this.database.query<{ familyId: string }>(FAMILY_OF, [id, ownerDigest]))[0]?.familyId;
  }

  async renew(holders: string[], leaseMs: number): Promise<string[]> {
    const rows = await this.database.query<{ holder: string }>(RENEW, [holders, leaseMs]);
    return rows.map(({ holder }) => holder);
  }

  /** This and {@link end} say whether the script was still the holder's. */
  async append(id: string, holder: string, position: number, sealed: Buffer): Promise<boolean> {
    return (await this.database.query(APPEND, [id, holder, position, sealed])).length > 0;
  }

  async end(id: string, holder: string, state: EndState, sealedResult: Buffer): Promise<boolean> {
    return (await this.database.query(END, [id, holder, state, sealedResult])).length > 0;
  }

  partsFrom(id: string, position: number): Promise<{ position: number; sealed: Buffer }[]> {
    return this.database.query(PARTS_FROM, [id, position]);
  }

  async release({ runId, callId, holder }: NewScript): Promise<void> {
    await this.database.query(RELEASE, [runId, callId, holder]);
  }

  async forget(id: string, holder: string): Promise<void> {
    await this.database.query(FORGET, [id, holder]);
  }

  /** Makes way for a new call that resumes the family. A script that is running is left alone. */
  async abandonFamily(familyId: string, runId: string, callId: string): Promise<void> {
    await this.database.query(ABANDON_FAMILY, [familyId, runId, callId]);
  }

  async ended(runId: string, transaction: Queryable): Promise<void> {
    await transaction.query(ABANDON_RUN, [runId]);
  }

  async erase(runId: string, transaction: Queryable): Promise<void> {
    await transaction.query(ERASE, [runId]);
  }
}
