import { Injectable } from '@nestjs/common';
import { Database, type Queryable } from '../platform/index.js';

@Injectable()
export class CompanyLock {
  constructor(private readonly database: Database) {}

  /** Runs `work` in a transaction that, over all processes, is the only one to hold this company's lock. */
  hold<Result>(companyId: string, work: (transaction: Queryable) => Promise<Result>): Promise<Result> {
    return this.database.transaction(async (transaction) => {
      // The second time-out frees the lock of a process that freezes while it holds it.
      await transaction.query(
        `SET LOCAL lock_timeout = '10s'; SET LOCAL idle_in_transaction_session_timeout = '10s'`,
      );
      await transaction.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [
        `hatchway quota ${companyId}`,
      ]);
      return work(transaction);
    });
  }
}
