import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A snapshot holds a host's response for the agent that asked. An attachment is an admin's file for a company. */
export const ASSET_KINDS = ['snapshot', 'attachment'] as const;
export type AssetKind = (typeof ASSET_KINDS)[number];

/** Immutable bytes in the store, under the key `id`. */
@Entity('runner_assets')
export class Asset {
  @PrimaryColumn('text') id!: string;
  @Column({ type: 'bigint', insert: false }) seq!: number;
  @Column('text') kind!: AssetKind;
  @Column('text', { name: 'company_id' }) companyId!: string;
  @Column('text', { name: 'run_id' }) runId!: string | null;
  @Column('text', { name: 'agent_id' }) agentId!: string | null;
  @Column('text', { name: 'responsible_user_id' }) responsibleUserId!: string | null;
  @Column('text') host!: string | null;
  @Column('text', { name: 'api_operation_id' }) apiOperationId!: string | null;
  /** The host's own id, for a snapshot of one of its assets. */
  @Column('text', { name: 'remote_asset_id' }) remoteAssetId!: string | null;
  @Column('bigint', { name: 'byte_size' }) byteSize!: number;
  @Column('text') sha256!: string;
  @Column('text', { name: 'content_type' }) contentType!: string;
  @Column('text', { name: 'file_name' }) fileName!: string | null;
  @Column('timestamptz', { name: 'denied_at' }) deniedAt!: Date | null;
  @Column({ type: 'timestamptz', name: 'created_at', insert: false }) createdAt!: Date;
}
