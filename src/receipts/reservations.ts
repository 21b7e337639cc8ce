import { Inject, Injectable } from '@nestjs/common';
import pg from 'pg';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Batcher, Database, type Statement } from '../platform/index.js';
import { RESERVE, RESERVE_ACROSS_RUNS, RESERVE_APPROVED } from './transitions.js';

/** A row of the list that RESERVE takes, by the names of its columns. */
export interface Reservation {
  run_id: string;
  sender: string;
  [column: string]: unknown;
}

const MAX_RESERVED_TOGETHER = 32;

/** Commits new receipts. Those that are wanted at the same moment share one statement, which judges each on its own. */
@Injectable()
export class Reservations {
  private readonly acrossRuns = new Batcher(MAX_RESERVED_TOGETHER, (batch: Reservation[]) =>
    this.reserveAcrossRuns(batch),
  );
  private readonly withinRun = new Batcher(
    MAX_RESERVED_TOGETHER,
    (batch: Reservation[]) => this.reserve(RESERVE, batch),
    ({ run_id }) => run_id,
  );

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
  ) {}

  /** False if the receipt was refused. When it throws, the receipt may have been committed all the same. */
  async add(wanted: Reservation, approvalId?: string): Promise<boolean> {
    if (approvalId) return (await this.reserve(RESERVE_APPROVED, [wanted], approvalId))[0]!;
    return (await this.acrossRuns.add(wanted)) || this.withinRun.add(wanted);
  }

  /** What this leaves out is tried again with its own run, so one run's lock or bad value never fails another's write. */
  private async reserveAcrossRuns(batch: Reservation[]): Promise<boolean[] | void> {
    if (batch.every(({ run_id }) => run_id === batch[0]!.run_id)) return;
    try {
      return await this.reserve(RESERVE_ACROSS_RUNS, batch);
    } catch (error) {
      // PostgreSQL has rolled back a statement that it refused. Any other failure leaves the commit in doubt.
      if (!(error instanceof pg.DatabaseError)) throw error;
    }
  }

  private async reserve(
    sql: Statement | string,
    batch: Reservation[],
    ...more: string[]
  ): Promise<boolean[]> {
    const values = [JSON.stringify(batch), this.settings.limits.leaseMs, ...more];
    const reserved = await this.database.query<{ sender: string }>(sql, values);
    return batch.map((wanted) => reserved.some(({ sender }) => sender === wanted.sender));
  }
}
