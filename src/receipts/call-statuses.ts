import { Injectable } from '@nestjs/common';
import { Database, Problem } from '../platform/index.js';
import { Authority, type RunClaims } from '../runs/index.js';
import { Inspections } from './inspections.js';
import { OUTCOME_SQL, WHOLE_CALL } from './receipt.js';
import type { CallStatusDto, StepStatusDto } from './receipts.dto.js';

type Row = StepStatusDto & { tool: string; isUntold: boolean; hasResult: boolean };

const STEPS = `
  SELECT step, tool, api_operation_id AS "apiOperationId", ${OUTCOME_SQL} AS outcome, status,
    state IN ('sending', 'lost') AS "isUntold",
    EXISTS (SELECT FROM runner_call_results WHERE (run_id, call_id) = ($1, $2)) AS "hasResult"
  FROM runner_receipts receipt WHERE (run_id, call_id) = ($1, $2) ORDER BY step`;

/** Says what became of a call's writes. It shows no content, so a run may still ask after it has ended. */
@Injectable()
export class CallStatuses {
  constructor(
    private readonly authority: Authority,
    private readonly database: Database,
    private readonly inspections: Inspections,
  ) {}

  async of(claims: RunClaims, callId: string): Promise<CallStatusDto> {
    const { runId } = claims;
    await this.authority.statusOf(claims);
    const rows = await this.database.query<Row>(STEPS, [runId, callId]);
    if (rows.length === 0) {
      throw Problem.of(
        'call_not_found',
        'No write has been sent under this call id so far. Reads leave no receipt.',
      );
    }
    for (const { step, outcome, isUntold } of rows) {
      if (outcome !== 'unknown' || !isUntold) continue;
      if (!(await this.inspections.tell({ runId, callId, step }))) return this.of(claims, callId);
    }

    const steps = rows.map(({ step, apiOperationId, outcome, status }) => ({
      step,
      apiOperationId,
      outcome,
      status,
    }));
    const open =
      steps.find(({ outcome }) => outcome === 'pending') ??
      steps.find(({ outcome }) => outcome === 'unknown');
    const { step, apiOperationId, outcome, status } = open ?? steps.at(-1)!;
    const { tool, hasResult } = rows[0]!;
    const isIncomplete = !open && step !== WHOLE_CALL && !hasResult;
    return {
      callId,
      tool,
      apiOperationId,
      outcome: isIncomplete ? 'incomplete' : outcome,
      status,
      steps: steps.length > 1 ? steps : undefined,
    };
  }
}
