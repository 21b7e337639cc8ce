import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../../config/index.js';
import { Database, describeError } from '../../platform/index.js';
import type { Run } from '../../runs/index.js';
import { MODEL, PROVIDER, type Usage } from '../openai/openai-images.js';
import { Budgets, type Standing } from './budgets.js';
import { costOfUsage, RATE_CARD } from './rate-card.js';

/** One attempt to buy one image. */
export interface Purchase {
  /** Of its cost event. A late correction thus never meets a later attempt under the same call id. */
  id: string;
  run: Run;
  callId: string;
  listPriceUsd: string;
}

const BEATS_PER_LEASE = 3;
const MAX_RETRIES = 120;

const BOOK = `
  INSERT INTO cost_events (id, run_id, call_id, company_id, agent_id, task_id, connection_id,
    provider, model, cost_usd, rate_card, pending_until)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, clock_timestamp() + $12 * interval '1 millisecond')`;
// The receipt lets a call id through again only if nothing was sent under it.
const DROP_UNSENT = 'DELETE FROM cost_events WHERE (run_id, call_id) = ($1, $2) AND NOT confirmed';
const RENEW = `
  UPDATE cost_events SET pending_until = now() + $2 * interval '1 millisecond'
  WHERE id = $1 AND pending_until IS NOT NULL`;
const CONFIRM = `
  UPDATE cost_events SET confirmed = true, cost_usd = coalesce($2, cost_usd), input_tokens = $3, output_tokens = $4
  WHERE id = $1`;

/** A cost is booked before the request leaves, so that no crash can lose it, and is corrected afterwards. */
@Injectable()
export class CostLedger implements OnApplicationShutdown {
  private readonly logger = new Logger(CostLedger.name);
  private isClosed = false;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly budgets: Budgets,
    private readonly database: Database,
  ) {}

  /** Books the list price if the agent's standing is `open`. The purchase then has the agent's turn. */
  book({ id, run, callId, listPriceUsd }: Purchase): Promise<Standing> {
    const { runId, companyId, agentId, taskId, connectionId } = run;
    return this.database.transaction(async (transaction) => {
      await transaction.query(DROP_UNSENT, [runId, callId]);
      const standing = await this.budgets.enforce(run, transaction);
      if (standing !== 'open') return standing;
      await transaction.query(BOOK, [
        ...[id, runId, callId, companyId, agentId, taskId, connectionId],
        ...[PROVIDER, MODEL, listPriceUsd, RATE_CARD.date, this.settings.limits.leaseMs],
      ]);
      return standing;
    });
  }

  /** Keeps the purchase's turn while `work` runs, then applies the budget. The turn of a dead process lapses. */
  async holdingTurn<Result>({ id, run }: Purchase, work: () => Promise<Result>): Promise<Result> {
    const { leaseMs } = this.settings.limits;
    const renew = (): Promise<boolean> => this.tryOnce(() => this.database.query(RENEW, [id, leaseMs]));
    const renewal = setInterval(() => void renew(), leaseMs / BEATS_PER_LEASE);
    try {
      return await work();
    } finally {
      clearInterval(renewal);
      await this.persist(() =>
        this.database.transaction(async (transaction) => {
          await transaction.query('UPDATE cost_events SET pending_until = NULL WHERE id = $1', [id]);
          await this.budgets.enforce(run, transaction);
        }),
      );
    }
  }

  /** The provider has charged for it. Without `usage`, the list price stands. */
  confirm({ id }: Purchase, usage: Usage | undefined): Promise<void> {
    const inputTokens = usage && usage.textInputTokens + usage.imageInputTokens;
    const values = [id, usage && costOfUsage(usage), inputTokens, usage?.outputTokens];
    return this.persist(() => this.database.query(CONFIRM, values));
  }

  /** Only on proof that nothing was charged. */
  cancel({ id }: Purchase): Promise<void> {
    return this.persist(() => this.database.query('DELETE FROM cost_events WHERE id = $1', [id]));
  }

  onApplicationShutdown(): void {
    this.isClosed = true;
  }

  /** Never throws, since the caller is owed its result. A change that fails is tried again in the background. */
  private async persist(change: () => Promise<unknown>): Promise<void> {
    if (!(await this.tryOnce(change))) void this.retry(change);
  }

  private async retry(change: () => Promise<unknown>): Promise<void> {
    for (let retries = 0; retries < MAX_RETRIES; retries++) {
      await sleep(this.settings.limits.leaseMs / BEATS_PER_LEASE, undefined, { ref: false });
      if (this.isClosed || (await this.tryOnce(change))) return;
    }
  }

  private async tryOnce(change: () => Promise<unknown>): Promise<boolean> {
    try {
      await change();
      return true;
    } catch (error) {
      this.logger.warn({ message: 'A cost event could not be updated', ...describeError(error) });
      return false;
    }
  }
}
