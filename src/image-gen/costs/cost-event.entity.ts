import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('cost_events')
export class CostEvent {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint') seq!: number;
  @Column('text', { name: 'company_id' }) companyId!: string;
  @Column('text', { name: 'agent_id' }) agentId!: string;
  @Column('text', { name: 'task_id' }) taskId!: string;
  @Column('text', { name: 'run_id' }) runId!: string;
  @Column('text', { name: 'call_id' }) callId!: string;
  @Column('text', { name: 'connection_id' }) connectionId!: string;
  @Column('text') provider!: string;
  @Column('text') model!: string;
  @Column('text', { name: 'billing_type' }) billingType!: string;
  @Column('text', { name: 'cost_status' }) costStatus!: string;
  /** An exact decimal. */
  @Column('numeric', { name: 'cost_usd' }) costUsd!: string;
  @Column('text', { name: 'rate_card' }) rateCard!: string;
  @Column('integer', { name: 'input_tokens' }) inputTokens!: number | null;
  @Column('integer', { name: 'output_tokens' }) outputTokens!: number | null;
  /** False while the call runs, and for good if the provider's answer never came. */
  @Column('boolean') confirmed!: boolean;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}
