import type { MigrationInterface, QueryRunner } from 'typeorm';

export class History1798200004000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      -- No foreign key: it would be checked row by row, and every insert already locks its runs.
      CREATE TABLE runner_events (
        run_id text NOT NULL,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        key text NOT NULL,
        recorded_by text NOT NULL CHECK (recorded_by IN ('hatchway', 'runner')),
        details json,
        sealed_content bytea,
        content_digest text,
        sealed_bytes integer NOT NULL DEFAULT 0,
        recorded_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (run_id, seq),
        UNIQUE (run_id, key),
        CHECK ((recorded_by = 'hatchway') = (details IS NOT NULL)),
        CHECK ((recorded_by = 'runner') = (sealed_content IS NOT NULL AND content_digest IS NOT NULL))
      );
      COMMENT ON COLUMN runner_events.key IS
        'The id of a tool call''s event, or the digest of the id that a runner gave its own.';

      CREATE TABLE runner_checkpoints (
        run_id text PRIMARY KEY REFERENCES runner_runs,
        sealed_content bytea NOT NULL
      );

      CREATE TABLE runner_completions (
        run_id text PRIMARY KEY REFERENCES runner_runs,
        sealed_content bytea NOT NULL,
        content_digest text NOT NULL
      );
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query('DROP TABLE runner_completions, runner_checkpoints, runner_events');
  }
}
