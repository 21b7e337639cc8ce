import { Injectable } from '@nestjs/common';
import {
  AuditLog,
  ChoiceField,
  Database,
  NumberField,
  Problem,
  type Queryable,
  TextListField,
} from '../platform/index.js';

export interface Agent {
  companyId: string;
  agentId: string;
  status: 'active' | 'paused';
  permissions: string[];
  /** An exact decimal. */
  monthlyBudgetUsd: string | null;
}

export class AgentChanges {
  @ChoiceField(['active', 'paused'], { optional: true })
  status?: Agent['status'];

  @TextListField({ optional: true, maxItems: 100, description: 'Default `["issue:mutate"]`.' })
  permissions?: string[];

  @NumberField({
    optional: true,
    nullable: true,
    minimum: 0,
    maximum: 1e12,
    description: '`null` for no budget.',
  })
  monthlyBudgetUsd?: number | null;
}

const COLUMNS = `company_id AS "companyId", id AS "agentId", status, permissions, monthly_budget_usd AS "monthlyBudgetUsd"`;

@Injectable()
export class Agents {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  /** Throws 404 `agent_not_found`. */
  async find(companyId: string, agentId: string, transaction: Queryable = this.database): Promise<Agent> {
    const sql = `SELECT ${COLUMNS} FROM runner_agents WHERE company_id = $1 AND id = $2`;
    const [agent] = await transaction.query<Agent>(sql, [companyId, agentId]);
    if (agent) return agent;
    throw Problem.of('agent_not_found', 'This company has no such agent. Admitting a run records one.');
  }

  async pause(companyId: string, agentId: string, transaction: Queryable = this.database): Promise<void> {
    await transaction.query(`UPDATE runner_agents SET status = 'paused' WHERE company_id = $1 AND id = $2`, [
      companyId,
      agentId,
    ]);
  }

  change(companyId: string, agentId: string, changes: AgentChanges): Promise<Agent> {
    const { status, permissions, monthlyBudgetUsd } = changes;
    return this.database.transaction(async (transaction) => {
      await transaction.query(
        `UPDATE runner_agents SET status = coalesce($3, status), permissions = coalesce($4, permissions),
           monthly_budget_usd = CASE WHEN $5 THEN $6 ELSE monthly_budget_usd END
         WHERE company_id = $1 AND id = $2`,
        [companyId, agentId, status, permissions, monthlyBudgetUsd !== undefined, monthlyBudgetUsd],
      );
      const agent = await this.find(companyId, agentId, transaction);
      await this.audit.record('admin.agent_changed', { companyId, agentId }, { ...changes }, transaction);
      return agent;
    });
  }
}
