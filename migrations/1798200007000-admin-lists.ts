import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AdminLists1798200007000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      ALTER TABLE runner_companies ADD seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE;
      ALTER TABLE runner_agents ADD seq bigint GENERATED ALWAYS AS IDENTITY;
      CREATE INDEX runner_agents_by_company ON runner_agents (company_id, seq);
      ALTER TABLE runner_tasks ADD seq bigint GENERATED ALWAYS AS IDENTITY;
      CREATE INDEX runner_tasks_by_company ON runner_tasks (company_id, seq);

      ALTER TABLE runner_runs ADD hosts_had text[];
      COMMENT ON COLUMN runner_runs.hosts_had IS
        'The hosts that were open to the run when it was admitted or when it ended. Null if neither was recorded.';
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      ALTER TABLE runner_runs DROP hosts_had;
      ALTER TABLE runner_tasks DROP seq;
      ALTER TABLE runner_agents DROP seq;
      ALTER TABLE runner_companies DROP seq;
    `);
  }
}
