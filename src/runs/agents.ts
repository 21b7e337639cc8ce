import { Injectable } from '@nestjs/common';
import { AuditLog, Database, listPage, type Page, Problem, type Queryable } from '../platform/index.js';
import type { AgentChanges, AgentDto, AgentsQuery } from './company.dto.js';
import { AgentRecord } from './company.entities.js';

@Injectable()
export class Agents {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  list(companyId: string, query: AgentsQuery): Promise<Page<AgentDto>> {
    const where = { companyId, status: query.status };
    return listPage(this.database.manager.getRepository(AgentRecord), query, { where, view });
  }

  async show(companyId: string, agentId: string, transaction?: Queryable): Promise<AgentDto> {
    return view(await this.find(companyId, agentId, transaction));
  }

  /** Throws 404 `agent_not_found`. */
  async find(
    companyId: string,
    agentId: string,
    transaction: Queryable = this.database,
  ): Promise<AgentRecord> {
    const agent = await transaction.manager.findOneBy(AgentRecord, { companyId, agentId });
    if (agent) return agent;
    throw Problem.of('agent_not_found', 'This company has no such agent. Admitting a run records one.');
  }

  async pause(companyId: string, agentId: string, transaction: Queryable = this.database): Promise<void> {
    await transaction.query(`UPDATE runner_agents SET status = 'paused' WHERE company_id = $1 AND id = $2`, [
      companyId,
      agentId,
    ]);
  }

  change(companyId: string, agentId: string, changes: AgentChanges): Promise<AgentDto> {
    const { status, permissions, monthlyBudgetUsd } = changes;
    return this.database.transaction(async (transaction) => {
      await transaction.query(
        `UPDATE runner_agents SET status = coalesce($3, status), permissions = coalesce($4, permissions),
           monthly_budget_usd = CASE WHEN $5 THEN $6 ELSE monthly_budget_usd END
         WHERE company_id = $1 AND id = $2`,
        [companyId, agentId, status, permissions, monthlyBudgetUsd !== undefined, monthlyBudgetUsd],
      );
      const agent = await this.show(companyId, agentId, transaction);
      await this.audit.record('admin.agent_changed', { companyId, agentId }, { ...changes }, transaction);
      return agent;
    });
  }
}

function view({ seq: _seq, monthlyBudgetUsd, ...agent }: AgentRecord): AgentDto {
  return { ...agent, monthlyBudgetUsd: monthlyBudgetUsd === null ? null : Number(monthlyBudgetUsd) };
}
