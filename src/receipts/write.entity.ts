import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { WriteDto } from './write.dto.js';

/** A row of the view over the receipts of writes to hosts, and over what is kept of deleted runs' receipts. */
@Entity('runner_writes')
export class WriteRecord {
  @PrimaryColumn('bigint') seq!: number;
  @Column('text', { name: 'run_id' }) runId!: string;
  @Column('text', { name: 'call_id' }) callId!: string;
  @Column('integer') step!: number;
  @Column('text', { name: 'company_id' }) companyId!: string;
  @Column('text', { name: 'agent_id' }) agentId!: string;
  @Column('text', { name: 'task_id' }) taskId!: string;
  @Column('text', { name: 'responsible_user_id' }) responsibleUserId!: string | null;
  @Column('text') tool!: string;
  @Column('text') host!: string;
  @Column('text', { name: 'api_operation_id' }) apiOperationId!: string;
  @Column('bytea', { name: 'sealed_target' }) sealedTarget!: Buffer;
  @Column('text') outcome!: WriteDto['outcome'];
  @Column('integer') status!: number | null;
  @Column('text', { name: 'approval_id' }) approvalId!: string | null;
  @Column('text', { name: 'approved_by' }) approvedBy!: string | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}
