import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Deliveries1798200013000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      ALTER TABLE runner_receipts ADD awaited_until timestamptz;

      COMMENT ON COLUMN runner_receipts.undelivered_at IS
        'The result is not known to have reached its caller, who has no call id with which to ask for it.';
      COMMENT ON COLUMN runner_receipts.awaited_until IS
        'The lease of the process that means to deliver the result. Null once the caller is known to have gone.';
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query('ALTER TABLE runner_receipts DROP awaited_until');
  }
}
