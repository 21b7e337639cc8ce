import { Injectable } from '@nestjs/common';
import { Database, type JsonObject, LateChanges } from '../platform/index.js';
import type { Run } from '../runs/index.js';
import { ReceiptSealer } from './receipt-sealer.js';
import { WHOLE_CALL } from './receipt.js';

// The run is locked, so that nothing is added to one that is being deleted.
const SAVE = `
  INSERT INTO runner_call_results (run_id, call_id, sealed_result)
  SELECT id, $2, $3 FROM runner_runs WHERE id = $1 AND status <> 'deleted' FOR SHARE ON CONFLICT DO NOTHING`;

/** What tools answered once their steps were over. A call with steps and no result here goes on when it is repeated. */
@Injectable()
export class CallResults {
  constructor(
    private readonly database: Database,
    private readonly lateChanges: LateChanges,
    private readonly sealer: ReceiptSealer,
  ) {}

  /** Never throws, and says whether the result was committed. */
  save({ runId }: Run, callId: string, result: JsonObject): Promise<boolean> {
    const sealed = this.sealer.sealResult({ runId, callId, step: WHOLE_CALL }, result);
    return this.lateChanges.make("A call's result", () => this.database.query(SAVE, [runId, callId, sealed]));
  }

  /** Taking a `Run` shows that its authority has been checked. */
  async find({ runId }: Run, callId: string): Promise<JsonObject | undefined> {
    const [found] = await this.database.query<{ sealed: Buffer }>(
      'SELECT sealed_result AS sealed FROM runner_call_results WHERE (run_id, call_id) = ($1, $2)',
      [runId, callId],
    );
    return found && this.sealer.openResult({ runId, callId, step: WHOLE_CALL }, found.sealed);
  }
}
