import { Injectable } from '@nestjs/common';
import { Database, type JsonObject } from '../platform/index.js';
import { type Effect, OUTCOME_SQL, type ReceiptKey, ReceiptSealer } from '../receipts/index.js';

const OF_FAMILY = `
  SELECT run_id AS "runId", call_id AS "callId", step, write_digest AS digest, ${OUTCOME_SQL} AS outcome
  FROM runner_scripts script JOIN runner_receipts receipt USING (run_id, call_id)
  WHERE family_id = $1 AND script.id <> $2 ORDER BY script.seq, step`;

const RESULT =
  'SELECT sealed_result AS sealed FROM runner_receipts WHERE (run_id, call_id, step) = ($1, $2, $3)';

const TARGETS =
  'SELECT step, sealed_target AS sealed FROM runner_receipts WHERE (run_id, call_id) = ($1, $2)';

/** The completed writes of the scripts that one resumes, each of which stands in for one identical write. */
export class Inheritance {
  /** By the digest of the write, in the order in which they were made. */
  private readonly unused = new Map<string, ReceiptKey[]>();

  add(digest: string, key: ReceiptKey): void {
    const keys = this.unused.get(digest) ?? [];
    this.unused.set(digest, keys);
    keys.push(key);
  }

  take(digest: string): ReceiptKey | undefined {
    return this.unused.get(digest)?.shift();
  }
}

/** Reads the receipts of scripts' writes, which alone say what was sent. */
@Injectable()
export class ScriptWrites {
  constructor(
    private readonly database: Database,
    private readonly sealer: ReceiptSealer,
  ) {}

  /** Gives nothing while one of the earlier scripts' writes is still being sent. */
  async inheritanceOf({ id, familyId }: { id: string; familyId: string }): Promise<Inheritance | undefined> {
    const writes = await this.database.query<ReceiptKey & { digest: string; outcome: string }>(OF_FAMILY, [
      familyId,
      id,
    ]);
    const inheritance = new Inheritance();
    for (const write of writes) {
      if (write.outcome === 'pending') return undefined;
      if (write.outcome === 'completed') inheritance.add(write.digest, write);
    }
    return inheritance;
  }

  digestOf({ write }: Effect): string {
    return this.sealer.writeDigest(write!.host, write!.fingerprint);
  }

  async resultOf(key: ReceiptKey): Promise<JsonObject> {
    const [receipt] = await this.database.query<{ sealed: Buffer }>(RESULT, [
      key.runId,
      key.callId,
      key.step,
    ]);
    return this.sealer.openResult(key, receipt!.sealed);
  }

  /** The method, path and query of each step of a call. */
  async targetsOf(runId: string, callId: string): Promise<Map<number, string>> {
    const receipts = await this.database.query<{ step: number; sealed: Buffer | null }>(TARGETS, [
      runId,
      callId,
    ]);
    const targets = new Map<number, string>();
    for (const { step, sealed } of receipts)
      if (sealed)
        targets.set(
          step,
          this.sealer.openTarget({ runId, callId, step }, sealed).replace(/ \w+:\/\/[^/]*/, ' '),
        );
    return targets;
  }
}
