import pg from 'pg';
import type { Limits } from '../../config/index.js';
import { ConnectionInDoubt } from './outage.js';

export interface ConnectionOptions extends pg.ClientConfig {
  limits: Limits;
  /** Told of each query that fails. */
  onFailure(error: unknown): void;
}

type Query = string | pg.QueryConfig;

// PostgreSQL gives up first, so that a statement does not run on after its caller has been told that it failed.
const SERVER_SHARE_OF_TIMEOUT = 0.9;
// A session keeps the plan of a named statement. One that was made while a table was small would go on reading all of it as
// it grows. Before version 18, PostgreSQL takes a scan that it cannot avoid for so costly that it compiles the statement.
const PLAN_FOR_GROWTH = `set_config('enable_seqscan', 'off', false), set_config('jit', 'off', false)`;

/**
 * A connection that destroys itself when an answer is overdue. pg's own `query_timeout` only stops the waiting:
 * the statement may still begin a transaction, in which later callers' rows would never be committed.
 */
export class PooledConnection extends pg.Client {
  /** When the server last answered, by `performance.now()`. */
  heardAt = performance.now();
  /** How long an answer may take; `undefined` is for ever. The pool resets it for each borrower. */
  timeoutMs: number | undefined;
  declare private readonly processID: number;
  private hasOwnSession = false;
  private unanswered = 0;

  constructor(private readonly options: ConnectionOptions) {
    super(options);
    this.timeoutMs = options.limits.databaseQueryMs;
    // Between the pool and TypeORM nobody listens for a connection's errors, and an unheard one ends the process.
    this.on('error', () => undefined);
  }

  /** By the server's own word, all that was sent has been committed or rolled back. */
  get isSettled(): boolean {
    return this.unanswered === 0 && this.getTransactionStatus() === 'I';
  }

  /**
   * A pooler such as PgBouncer makes up the process id that it announces. Behind one, each transaction may run in
   * another session, so neither a setting nor a named statement can be kept.
   */
  async setUpSession(): Promise<void> {
    const { rowCount } = await this.send(
      `SELECT set_config('statement_timeout', $2, false), ${PLAN_FOR_GROWTH} WHERE pg_backend_pid() = $1`,
      [this.processID, Math.ceil(this.options.limits.databaseQueryMs * SERVER_SHARE_OF_TIMEOUT)],
    );
    this.hasOwnSession = rowCount === 1;
  }

  /** Only the form that returns a promise is served, which is the one that TypeORM uses. */
  override query(query: unknown, values?: unknown): never {
    return this.send(query as Query, values as unknown[] | undefined) as never;
  }

  async send(query: Query, values?: unknown[]): Promise<pg.QueryResult> {
    const { timeoutMs } = this;
    const timer =
      timeoutMs && setTimeout(() => this.destroy(`it gave no answer within ${timeoutMs} ms`), timeoutMs);
    this.unanswered++;
    try {
      const result = await super.query(
        typeof query === 'string' || this.hasOwnSession ? query : query.text,
        values,
      );
      this.heardAt = performance.now();
      // PostgreSQL answers so, with no error, when a statement of the transaction has failed.
      if (query === 'COMMIT' && result.command === 'ROLLBACK')
        throw new Error('The transaction was rolled back');
      return result;
    } catch (error) {
      this.options.onFailure(error);
      throw error;
    } finally {
      this.unanswered--;
      clearTimeout(timer);
    }
  }

  /** Fails the queries in progress and all later ones. The server rolls back when it sees the connection close. */
  destroy(reason: string): void {
    this.connection.stream.destroy(new ConnectionInDoubt(reason));
    void this.end();
  }
}
