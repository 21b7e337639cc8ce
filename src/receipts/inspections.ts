import { Injectable, Logger } from '@nestjs/common';
import { Database, describeError } from '../platform/index.js';
import type { Run } from '../runs/index.js';
import type { ReceiptKey } from './receipt.js';
import { INSPECT, TELL } from './transitions.js';

/** The two halves of lifting a block: the task is told of a write that it cannot be sure of, and then reads the host. */
@Injectable()
export class Inspections {
  private readonly logger = new Logger(Inspections.name);

  constructor(private readonly database: Database) {}

  /** False if the write's sender has been heard from meanwhile, so that there is nothing to tell. */
  async tell({ runId, callId, step }: ReceiptKey): Promise<boolean> {
    return (await this.database.query(TELL, [runId, callId, step])).length > 0;
  }

  /** A failure only leaves the block in place, which is no reason to withhold the read's result. */
  async inspected({ companyId, taskId, runId }: Run, host: string, readBeganAt: string): Promise<void> {
    await this.database
      .query(INSPECT, [companyId, taskId, host, readBeganAt, runId])
      .catch((error: unknown) => {
        this.logger.warn({ message: 'An inspection could not be noted', ...describeError(error) });
      });
  }
}
