import { Injectable } from '@nestjs/common';
import { IsNull, Not, Raw } from 'typeorm';
import {
  AuditLog,
  BooleanField,
  Database,
  IdField,
  type JsonObject,
  listPage,
  type Page,
  PageQuery,
  Problem,
} from '../platform/index.js';
import type { Run } from '../runs/index.js';
import { ReceiptRecord } from './receipt-record.entity.js';
import { ReceiptSealer } from './receipt-sealer.js';

export class UnknownWritesQuery extends PageQuery {
  @IdField({ optional: true }) companyId?: string;
  @IdField({ optional: true }) taskId?: string;
  @IdField({ optional: true }) runId?: string;
  @IdField({ optional: true }) host?: string;

  @BooleanField({ optional: true, description: '`true` lists those already marked resolved instead.' })
  resolved?: boolean;
}

/** Writes that may or may not have happened, and the two ways in which one stops blocking its repetition. */
@Injectable()
export class UnknownWrites {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
    private readonly sealer: ReceiptSealer,
  ) {}

  list(query: UnknownWritesQuery): Promise<Page<JsonObject>> {
    const { companyId, taskId, runId, host, resolved = false } = query;
    const unknownAt = Raw((column) => `${column} <= now()`);
    const outcome = Raw((column) => `${column} IS DISTINCT FROM 'completed'`);
    return listPage(this.database.manager.getRepository(ReceiptRecord), query, {
      where: {
        companyId,
        taskId,
        runId,
        host,
        unknownAt,
        outcome,
        resolvedAt: resolved ? Not(IsNull()) : IsNull(),
      },
      view: (receipt) => this.view(receipt),
    });
  }

  /** The agent has read the host, so it knows what became of the writes that were unknown when the read began. */
  async inspected({ companyId, taskId }: Run, host: string, since: string): Promise<void> {
    await this.database.query(
      `UPDATE runner_receipts SET blocks_twins = false
       WHERE blocks_twins AND (company_id, task_id, host) = ($1, $2, $3) AND unknown_at <= $4`,
      [companyId, taskId, host, since],
    );
  }

  /** An admin has looked. The outcome stays as it is, and the call id stays used. */
  resolve(runId: string, callId: string): Promise<JsonObject> {
    return this.database.transaction(async (transaction) => {
      const changed = await transaction.query(
        `UPDATE runner_receipts SET blocks_twins = false, resolved_at = coalesce(resolved_at, now())
         WHERE (run_id, call_id) = ($1, $2) AND unknown_at <= now() RETURNING call_id`,
        [runId, callId],
      );
      if (changed.length === 0) {
        const detail =
          'This run has no such write of unknown outcome. GET /admin/v1/unknown-writes lists them.';
        throw Problem.of('unknown_write_not_found', detail);
      }
      const receipt = await transaction.manager.findOneByOrFail(ReceiptRecord, { runId, callId });
      await this.audit.record(
        'admin.write_resolved',
        receipt,
        { callId, apiOperationId: receipt.apiOperationId },
        transaction,
      );
      return this.view(receipt);
    });
  }

  private view(receipt: ReceiptRecord): JsonObject {
    const { seq: _seq, sealedTarget, ...shown } = receipt;
    return {
      ...shown,
      outcome: receipt.outcome ?? 'unknown',
      target: this.sealer.openTarget(receipt, sealedTarget),
    };
  }
}
