import { Injectable } from '@nestjs/common';
import { And, LessThan, MoreThanOrEqual } from 'typeorm';
import * as z from 'zod';
import { Database, invalidArguments, listPage, type Page } from '../platform/index.js';
import { ReceiptSealer } from './receipt-sealer.js';
import type { WriteDto, WritesQuery } from './write.dto.js';
import { WriteRecord } from './write.entity.js';

const MOMENT = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);
const ORIGIN = /(?<= )https?:\/\/[^/?]*/;

/** Who changed what, newest first. */
@Injectable()
export class Writes {
  constructor(
    private readonly database: Database,
    private readonly sealer: ReceiptSealer,
  ) {}

  list(query: WritesQuery): Promise<Page<WriteDto>> {
    const { companyId, agentId, taskId, runId, host, outcome, since, until } = query;
    const { responsibleUserId = query.userId, apiOperationId = query.operationId } = query;
    const period = [
      ...(since === undefined ? [] : [MoreThanOrEqual(momentOf('since', since))]),
      ...(until === undefined ? [] : [LessThan(momentOf('until', until))]),
    ];
    const createdAt = period.length > 0 ? And(...period) : undefined;
    return listPage(this.database.manager.getRepository(WriteRecord), query, {
      where: {
        companyId,
        agentId,
        responsibleUserId,
        taskId,
        runId,
        host,
        apiOperationId,
        outcome,
        createdAt,
      },
      view: ({ seq: _seq, sealedTarget, ...write }) => ({
        target: this.sealer.openTarget(write, sealedTarget).replace(ORIGIN, ''),
        ...write,
      }),
    });
  }
}

function momentOf(name: string, given: string): Date {
  // A plus sign that nobody escaped arrives as a space.
  const text = given.replace(/ (?=\d\d:\d\d$)/, '+');
  if (MOMENT.safeParse(text).success) return new Date(text);
  throw invalidArguments(
    `"${name}" must be a date, such as 2026-01-31, or a time with its zone, such as 2026-01-31T09:00:00Z.`,
  );
}
