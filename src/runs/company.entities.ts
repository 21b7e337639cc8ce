import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { WorkMode } from '../../config/index.js';

export const AGENT_STATUSES = ['active', 'paused'] as const;
export type AgentStatus = (typeof AGENT_STATUSES)[number];

@Entity('runner_companies')
export class CompanyRecord {
  @PrimaryColumn('text', { name: 'id' }) companyId!: string;
  @Column('bigint') seq!: number;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}

@Entity('runner_agents')
export class AgentRecord {
  @PrimaryColumn('text', { name: 'company_id' }) companyId!: string;
  @PrimaryColumn('text', { name: 'id' }) agentId!: string;
  @Column('bigint') seq!: number;
  @Column('text') status!: AgentStatus;
  @Column('text', { array: true }) permissions!: string[];
  /** An exact decimal. */
  @Column('numeric', { name: 'monthly_budget_usd' }) monthlyBudgetUsd!: string | null;
}

@Entity('runner_tasks')
export class TaskRecord {
  @PrimaryColumn('text', { name: 'company_id' }) companyId!: string;
  @PrimaryColumn('text', { name: 'id' }) taskId!: string;
  @Column('bigint') seq!: number;
  @Column('text', { name: 'assignee_agent_id' }) assigneeAgentId!: string | null;
  @Column('text', { name: 'work_mode' }) workMode!: WorkMode;
  @Column('boolean', { name: 'plan_accepted' }) planAccepted!: boolean;
}
