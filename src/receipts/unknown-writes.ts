import { Injectable } from '@nestjs/common';
import { IsNull, Not, Raw } from 'typeorm';
import { AuditLog, Database, listPage, type Page, Problem } from '../platform/index.js';
import { ReceiptRecord } from './receipt-record.entity.js';
import { ReceiptSealer } from './receipt-sealer.js';
import type { UnknownWriteDto, UnknownWritesQuery } from './receipts.dto.js';
import { RESOLVE } from './transitions.js';

/** Writes that may or may not have happened, as an admin lists and resolves them. */
@Injectable()
export class UnknownWrites {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
    private readonly sealer: ReceiptSealer,
  ) {}

  list(query: UnknownWritesQuery): Promise<Page<UnknownWriteDto>> {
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

  /** An admin has looked. Saying so again changes nothing. */
  resolve(runId: string, callId: string): Promise<UnknownWriteDto> {
    return this.database.transaction(async (transaction) => {
      const changed = await transaction.query(RESOLVE, [runId, callId]);
      const receipt = await transaction.manager.findOneBy(ReceiptRecord, {
        runId,
        callId,
        resolvedAt: Not(IsNull()),
      });
      if (!receipt) {
        const detail =
          'This run has no such write of unknown outcome. GET /admin/v1/unknown-writes lists them.';
        throw Problem.of('unknown_write_not_found', detail);
      }
      const details = { callId, apiOperationId: receipt.apiOperationId };
      if (changed.length > 0) await this.audit.record('admin.write_resolved', receipt, details, transaction);
      return this.view(receipt);
    });
  }

  private view(receipt: ReceiptRecord): UnknownWriteDto {
    const { seq: _seq, sealedTarget, ...shown } = receipt;
    return {
      ...shown,
      outcome: receipt.outcome ?? 'unknown',
      target: this.sealer.openTarget(receipt, sealedTarget),
    };
  }
}
