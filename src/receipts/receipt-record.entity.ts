import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A receipt as admins see it. Its result is not mapped, so no list can show a body. */
@Entity('runner_receipts')
export class ReceiptRecord {
  @PrimaryColumn('text', { name: 'run_id' }) runId!: string;
  @PrimaryColumn('text', { name: 'call_id' }) callId!: string;
  @PrimaryColumn('integer') step!: number;
  @Column('bigint') seq!: number;
  @Column('text', { name: 'company_id' }) companyId!: string;
  @Column('text', { name: 'agent_id' }) agentId!: string;
  @Column('text', { name: 'task_id' }) taskId!: string;
  @Column('text') tool!: string;
  @Column('text') host!: string | null;
  @Column('text', { name: 'api_operation_id' }) apiOperationId!: string;
  @Column('bytea', { name: 'sealed_target' }) sealedTarget!: Buffer;
  @Column('text') outcome!: string | null;
  @Column('integer') status!: number | null;
  @Column('timestamptz', { name: 'unknown_at' }) unknownAt!: Date | null;
  @Column('timestamptz', { name: 'resolved_at' }) resolvedAt!: Date | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}
