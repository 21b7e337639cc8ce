import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Approvals1798200010000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      -- No foreign key to the run: an approval belongs to the task, and a later run may use it.
      CREATE TABLE runner_approvals (
        id text PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        company_id text NOT NULL,
        task_id text NOT NULL,
        agent_id text NOT NULL,
        responsible_user_id text,
        run_id text NOT NULL,
        host text NOT NULL,
        api_operation_id text NOT NULL,
        request_digest text NOT NULL,
        script_digest text,
        sealed_request bytea NOT NULL,
        sealed_bytes integer NOT NULL,
        state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'approved', 'denied', 'used')),
        uses integer NOT NULL DEFAULT 1,
        used integer NOT NULL DEFAULT 0 CHECK (used BETWEEN 0 AND uses),
        decided_by text,
        decided_at timestamptz,
        sealed_reason bytea,
        is_denial_told boolean NOT NULL DEFAULT false,
        created_at timestamptz NOT NULL DEFAULT now(),
        expires_at timestamptz NOT NULL,
        CHECK ((state = 'pending') = (decided_by IS NULL)),
        CHECK (uses = 1 OR script_digest IS NOT NULL)
      );
      COMMENT ON COLUMN runner_approvals.script_digest IS
        'Of the code, the host and the operation, if a script made the call.';
      CREATE INDEX runner_approvals_by_task ON runner_approvals (company_id, task_id, expires_at);

      ALTER TABLE runner_receipts ADD approval_id text, ADD approved_by text;
      CREATE INDEX runner_receipts_in_order ON runner_receipts (seq);

      -- Who changed what is kept when a run and its receipts are deleted.
      CREATE TABLE runner_past_writes (
        seq bigint PRIMARY KEY,
        run_id text NOT NULL,
        call_id text NOT NULL,
        step integer NOT NULL,
        company_id text NOT NULL,
        agent_id text NOT NULL,
        task_id text NOT NULL,
        responsible_user_id text,
        tool text NOT NULL,
        host text NOT NULL,
        api_operation_id text NOT NULL,
        sealed_target bytea NOT NULL,
        outcome text NOT NULL,
        status integer,
        approval_id text,
        approved_by text,
        created_at timestamptz NOT NULL
      );

      CREATE VIEW runner_writes AS
        SELECT receipt.seq, run_id, call_id, step, receipt.company_id, receipt.agent_id, receipt.task_id,
          run.responsible_user_id, tool, host, api_operation_id, sealed_target,
          coalesce(outcome, CASE WHEN unknown_at > now() THEN 'pending' ELSE 'unknown' END) AS outcome,
          receipt.status, approval_id, approved_by, receipt.created_at
        FROM runner_receipts receipt JOIN runner_runs run ON run.id = run_id
        WHERE host IS NOT NULL AND sealed_target IS NOT NULL
          AND NOT EXISTS (SELECT FROM runner_past_writes past WHERE past.seq = receipt.seq)
        UNION ALL TABLE runner_past_writes;
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      DROP VIEW runner_writes;
      DROP TABLE runner_past_writes, runner_approvals;
      DROP INDEX runner_receipts_in_order;
      ALTER TABLE runner_receipts DROP approval_id, DROP approved_by;
    `);
  }
}
