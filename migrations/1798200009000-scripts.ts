import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Scripts1798200009000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      CREATE TABLE runner_scripts (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        family_id uuid NOT NULL,
        run_id text NOT NULL REFERENCES runner_runs,
        call_id text NOT NULL,
        owner_digest text NOT NULL,
        code_digest text NOT NULL,
        arguments_digest text NOT NULL,
        state text NOT NULL CHECK (state IN ('open', 'completed', 'failed', 'unknown', 'abandoned')),
        holder uuid NOT NULL,
        started_at double precision NOT NULL,
        lease_until timestamptz NOT NULL,
        journal_length integer NOT NULL DEFAULT 0,
        sealed_result bytea,
        UNIQUE (run_id, call_id),
        CHECK ((state IN ('open', 'abandoned')) = (sealed_result IS NULL))
      );
      CREATE UNIQUE INDEX runner_scripts_one_open ON runner_scripts (family_id) WHERE state = 'open';
      CREATE INDEX runner_scripts_by_family ON runner_scripts (family_id);
      CREATE INDEX runner_scripts_by_code ON runner_scripts (code_digest);
      COMMENT ON COLUMN runner_scripts.family_id IS
        'The id of the first script of those that resume one another.';
      COMMENT ON COLUMN runner_scripts.started_at IS 'On the script''s own clock, in milliseconds since the epoch.';
      COMMENT ON COLUMN runner_scripts.owner_digest IS 'Of the company, task, agent and responsible user.';

      CREATE TABLE runner_script_journal (
        script_id uuid NOT NULL REFERENCES runner_scripts ON DELETE CASCADE,
        position integer NOT NULL,
        sealed_entries bytea NOT NULL,
        PRIMARY KEY (script_id, position)
      );
      -- Sealed bytes do not compress.
      ALTER TABLE runner_script_journal ALTER sealed_entries SET STORAGE EXTERNAL;
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query('DROP TABLE runner_script_journal, runner_scripts');
  }
}
