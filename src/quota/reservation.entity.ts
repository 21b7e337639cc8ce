import { Column, Entity, PrimaryColumn, VirtualColumn } from 'typeorm';

/** Bytes charged to a company: a snapshot's once it is attached, and until then the most that may exist. */
@Entity('runner_api_response_reservations')
export class Reservation {
  @PrimaryColumn('text') id!: string;
  @Column('bigint') seq!: number;
  @Column('text', { name: 'company_id' }) companyId!: string;
  @Column('text', { name: 'run_id' }) runId!: string | null;
  @Column('bigint', { name: 'byte_size' }) byteSize!: number;
  @Column('text', { name: 'asset_id' }) assetId!: string | null;
  @Column('boolean', { name: 'holds_slot' }) holdsSlot!: boolean;
  /** Where a temporary file may exist; `null` once it is known to be gone. */
  @Column('text', { name: 'machine_id' }) machineId!: string | null;
  @Column('text') hostname!: string | null;
  @Column('integer') pid!: number | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;

  @VirtualColumn('boolean', { query: (row) => `SELECT coalesce(${row}.lease_until > now(), false)` })
  running!: boolean;
}
