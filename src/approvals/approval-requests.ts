import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { AuditLog, Database, Problem, type Queryable } from '../platform/index.js';
import { type ApprovalGate, GIVE_BACK_APPROVAL, USE_APPROVAL } from '../receipts/index.js';
import type { Run } from '../runs/index.js';
import { PublicAddress } from '../web/index.js';
import { ApprovalSealer, type RequestDigests } from './approval-sealer.js';
import type { HeldRequest } from './held-request.js';

/** One held request of one run. */
interface Asking {
  run: Run;
  request: HeldRequest;
  digests: RequestDigests;
}

// These statements share their parameters: company, task, agent, responsible user, request digest, script digest.
const OF_ASKER = `(company_id, task_id, agent_id) = ($1, $2, $3) AND responsible_user_id IS NOT DISTINCT FROM $4
  AND expires_at > now()`;
// A script waits for one decision on an operation, however many calls of it are under way.
const ASKS_THE_SAME = `CASE WHEN $6::text IS NULL THEN request_digest = $5 AND script_digest IS NULL ELSE script_digest = $6 END`;

const FIND_APPROVED = `
  SELECT id FROM runner_approvals WHERE ${OF_ASKER} AND state = 'approved'
    AND CASE WHEN uses = 1 THEN request_digest = $5 ELSE script_digest = $6 END
  ORDER BY seq LIMIT 1`;
const TELL_DENIAL = `
  UPDATE runner_approvals SET is_denial_told = true
  WHERE ${OF_ASKER} AND state = 'denied' AND NOT is_denial_told AND (request_digest = $5 OR script_digest = $6)
  RETURNING id, sealed_reason AS "sealedReason"`;
const FIND_PENDING = `
  SELECT count(*) AS "pendingCount", min(id) FILTER (WHERE ${OF_ASKER} AND ${ASKS_THE_SAME}) AS id
  FROM runner_approvals WHERE (company_id, task_id) = ($1, $2) AND state = 'pending' AND expires_at > now()`;
const ASK = `
  INSERT INTO runner_approvals (company_id, task_id, agent_id, responsible_user_id, request_digest, script_digest,
    id, run_id, host, api_operation_id, sealed_request, sealed_bytes, expires_at)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, length($11::bytea), now() + $12 * interval '1 second')`;

/** The agent's side of an approval: asking for one, and using it up. Nothing here can decide one. */
@Injectable()
export class ApprovalRequests {
  private readonly answersOfScripts = new WeakMap<object, Map<string, Promise<void>>>();

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly address: PublicAddress,
    private readonly audit: AuditLog,
    private readonly database: Database,
    private readonly sealer: ApprovalSealer,
  ) {}

  async gateFor(call: { run: Run }, request: HeldRequest): Promise<ApprovalGate> {
    const asking = { run: call.run, request, digests: await this.sealer.digestsOf(request) };
    return { find: () => this.findApproved(asking, this.database), ask: () => this.askOnce(call, asking) };
  }

  /** A read has no receipt to use its approval up with. Gives the approval's id, or throws the refusal. */
  async useForRead(gate: ApprovalGate): Promise<string> {
    for (;;) {
      const approvalId = await gate.find();
      if (approvalId === undefined) await gate.ask();
      else if ((await this.database.query(USE_APPROVAL, [approvalId])).length > 0) return approvalId;
    }
  }

  /** For a read that never left. It is tried once, since a second try could give back a use that came later. */
  async giveBack(approvalId: string): Promise<void> {
    await this.database.query(GIVE_BACK_APPROVAL, [approvalId]).catch(() => undefined);
  }

  /** A script's calls of one operation share an answer, or a denial would refuse the first and ask afresh for the rest. */
  private askOnce(call: object, asking: Asking): Promise<void> {
    const { script } = asking.digests;
    if (script === undefined) return this.ask(asking);
    const answers = this.answersOfScripts.get(call) ?? new Map<string, Promise<void>>();
    this.answersOfScripts.set(call, answers);
    // A refusal stays. Only an approval that turned up meanwhile leads to another question.
    answers.set(script, answers.get(script)?.then(() => this.ask(asking)) ?? this.ask(asking));
    return answers.get(script)!;
  }

  private async findApproved(asking: Asking, on: Queryable): Promise<string | undefined> {
    return (await on.query<{ id: string }>(FIND_APPROVED, parametersOf(asking)))[0]?.id;
  }

  /** The refusal is thrown only after the commit, which it would otherwise undo. */
  private async ask(asking: Asking): Promise<void> {
    const { companyId, taskId } = asking.run;
    const refusal = await this.database.transaction(async (transaction) => {
      const lock = JSON.stringify(['approvals', companyId, taskId]);
      await transaction.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [lock]);
      return this.refusalOf(asking, transaction);
    });
    if (refusal) throw refusal;
  }

  /** Pending ones are read first, so that a decision which is committed meanwhile is seen by one query or the next. */
  private async refusalOf(asking: Asking, transaction: Queryable): Promise<Problem | undefined> {
    const parameters = parametersOf(asking);
    const [pending] = await transaction.query<{ pendingCount: number; id: string | null }>(
      FIND_PENDING,
      parameters,
    );
    if (await this.findApproved(asking, transaction)) return undefined;
    const [denied] = await transaction.query<{ id: string; sealedReason: Buffer | null }>(
      TELL_DENIAL,
      parameters,
    );
    if (denied) return approvalDenied(denied.id, this.sealer.openReason(denied.id, denied.sealedReason));

    const { pendingApprovalsPerTask } = this.settings.limits;
    if (pending!.id === null && pending!.pendingCount >= pendingApprovalsPerTask)
      return tooManyPending(pendingApprovalsPerTask);
    const approvalId = pending!.id ?? (await this.insert(asking, transaction));
    return approvalRequired(approvalId, this.address.url(`/approvals/${approvalId}`));
  }

  private async insert(asking: Asking, transaction: Queryable): Promise<string> {
    const { run, request } = asking;
    const { host, operationId: apiOperationId } = request;
    const approvalId = randomUUID();
    const sealed = this.sealer.sealRequest(approvalId, request);
    await transaction.query(ASK, [
      ...parametersOf(asking),
      ...[approvalId, run.runId, host, apiOperationId, sealed, this.settings.limits.approvalSeconds],
    ]);
    await this.audit.record(
      'runner.approval_requested',
      run,
      { approvalId, host, apiOperationId },
      transaction,
    );
    return approvalId;
  }
}

function parametersOf({ run, digests }: Asking): unknown[] {
  return [run.companyId, run.taskId, run.agentId, run.responsibleUserId, digests.request, digests.script];
}

function approvalRequired(approvalId: string, approvalUrl: string): Problem {
  return Problem.of(
    'approval_required',
    'A person must allow this request, so it was not sent. Give them approvalUrl, and repeat the call unchanged once they have decided. Do not look for a way around it.',
    { approvalId, approvalUrl, outcome: 'not_sent' },
  );
}

function approvalDenied(approvalId: string, reason: string | undefined): Problem {
  const why = reason === undefined ? '' : ` Their reason: ${JSON.stringify(reason)}.`;
  return Problem.of(
    'approval_denied',
    `A person has denied this request.${why} Do not try it in another way. Repeating the call would ask them again.`,
    { approvalId, reason },
  );
}

function tooManyPending(limit: number): Problem {
  return Problem.of(
    'approval_limit',
    `This task already has ${limit} calls waiting for a person. Wait until some are decided. One script can ask for many calls at once.`,
  );
}
