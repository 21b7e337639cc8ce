import { Injectable } from '@nestjs/common';
import { In, type Repository } from 'typeorm';
import { MIB } from '../../config/index.js';
import { AuditLog, Database, invalidArguments, listPage, type Page, Problem } from '../platform/index.js';
import type { Visitor } from '../web/index.js';
import { ApprovalSealer } from './approval-sealer.js';
import type { ApprovalDto, ApprovalsQuery, ApprovalStatus } from './approval.dto.js';
import { ApprovalRecord } from './approval.entity.js';

type Decision = { state: 'approved'; uses: number } | { state: 'denied'; reason?: string };

/** A page ends early once its requests take this much. */
const PAGE_BYTES = 16 * MIB;

const DECIDE = `
  UPDATE runner_approvals SET state = $2, uses = $3, sealed_reason = $4, decided_by = $5, decided_at = now()
  WHERE id = $1 AND state = 'pending' AND expires_at > now() RETURNING id`;

/** The person's side of an approval. An admin sees all of them, and anybody else those of their own runs. */
@Injectable()
export class Approvals {
  constructor(
    private readonly audit: AuditLog,
    private readonly database: Database,
    private readonly sealer: ApprovalSealer,
  ) {}

  async list(
    query: Omit<ApprovalsQuery, 'status'> & { status?: ApprovalStatus | ApprovalStatus[] },
    by: Visitor,
  ): Promise<Page<ApprovalDto>> {
    const { status, companyId, agentId, taskId, runId, responsibleUserId } = query;
    const where = {
      status: status && In([status].flat()),
      companyId,
      agentId,
      taskId,
      runId,
      responsibleUserId,
      ...scopeOf(by),
    };
    const pageOf = (limit?: number): Promise<Page<ApprovalRecord>> =>
      listPage(this.rows, { ...query, limit }, { where, view: (record) => record });
    let page = await pageOf(query.limit);
    let bytes = 0;
    const fitting = page.items.findIndex(
      ({ sealedBytes }, at) => (bytes += sealedBytes) > PAGE_BYTES && at > 0,
    );
    if (fitting !== -1) page = await pageOf(fitting);
    return { ...page, items: await this.views(page.items) };
  }

  async find(approvalId: string, by: Visitor): Promise<ApprovalDto> {
    return (await this.views([await this.recordOf(approvalId, by)]))[0]!;
  }

  approve(approvalId: string, by: Visitor, uses = 1): Promise<ApprovalDto> {
    return this.decide(approvalId, by, { state: 'approved', uses });
  }

  deny(approvalId: string, by: Visitor, reason?: string): Promise<ApprovalDto> {
    return this.decide(approvalId, by, { state: 'denied', reason });
  }

  private async decide(approvalId: string, by: Visitor, decision: Decision): Promise<ApprovalDto> {
    const record = await this.recordOf(approvalId, by);
    const { host, apiOperationId, scriptDigest } = record;
    const [uses, reason] = decision.state === 'approved' ? [decision.uses, undefined] : [1, decision.reason];
    if (uses > 1 && scriptDigest === null) {
      throw invalidArguments(
        '"uses" is for a call that a script makes. This approval is for one request, so leave it out.',
      );
    }
    const isDecided = await this.database.transaction(async (transaction) => {
      const values = [approvalId, decision.state, uses, this.sealer.sealReason(approvalId, reason), by.name];
      if ((await transaction.query(DECIDE, values)).length === 0) return false;
      const details = { approvalId, host, apiOperationId, decidedBy: by.name, ...(uses > 1 && { uses }) };
      await this.audit.record(`admin.approval_${decision.state}`, record, details, transaction);
      return true;
    });
    const approval = await this.find(approvalId, by);
    if (isDecided) return approval;
    throw Problem.of(
      'approval_not_pending',
      `This approval is already ${approval.status}, and was left as it is.`,
    );
  }

  private async recordOf(approvalId: string, by: Visitor): Promise<ApprovalRecord> {
    const record = await this.rows.findOneBy({ approvalId, ...scopeOf(by) });
    if (record) return record;
    throw Problem.of('approval_not_found', 'There is no approval with this id that you may see.');
  }

  private async views(records: ApprovalRecord[]): Promise<ApprovalDto[]> {
    const requests = await this.database.query<{ id: string; sealed: Buffer }>(
      'SELECT id, sealed_request AS sealed FROM runner_approvals WHERE id = ANY ($1)',
      [records.map(({ approvalId }) => approvalId)],
    );
    const sealedById = new Map(requests.map(({ id, sealed }) => [id, sealed]));
    return records.flatMap((record) => {
      const { approvalId, status, companyId, taskId, agentId, responsibleUserId, runId, sealedReason } =
        record;
      const { uses, used, decidedBy, decidedAt, createdAt, expiresAt } = record;
      const sealed = sealedById.get(approvalId);
      if (!sealed) return [];
      return {
        ...{ approvalId, status, companyId, taskId, agentId, responsibleUserId, runId },
        request: this.sealer.openRequest(approvalId, sealed),
        reason: this.sealer.openReason(approvalId, sealedReason),
        ...{ uses, used, decidedBy, decidedAt, createdAt, expiresAt },
      };
    });
  }

  private get rows(): Repository<ApprovalRecord> {
    return this.database.manager.getRepository(ApprovalRecord);
  }
}

function scopeOf({ isAdmin, person }: Visitor): { companyId?: string; responsibleUserId?: string } {
  return isAdmin ? {} : { companyId: person!.companyId, responsibleUserId: person!.userId };
}
