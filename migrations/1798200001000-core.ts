import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Core1798200001000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      CREATE TABLE runner_keys (
        name text PRIMARY KEY,
        wrapped bytea NOT NULL
      );

      CREATE TABLE runner_audit (
        seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        action text NOT NULL,
        company_id text,
        run_id text,
        agent_id text,
        details jsonb NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX runner_audit_by_company ON runner_audit (company_id, seq);
      CREATE INDEX runner_audit_by_run ON runner_audit (run_id, seq);

      CREATE TABLE runner_companies (
        id text PRIMARY KEY,
        created_at timestamptz NOT NULL DEFAULT now()
      );

      CREATE TABLE runner_agents (
        company_id text NOT NULL REFERENCES runner_companies,
        id text NOT NULL,
        status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'paused')),
        permissions text[] NOT NULL DEFAULT '{issue:mutate}',
        monthly_budget_usd numeric CHECK (monthly_budget_usd >= 0),
        PRIMARY KEY (company_id, id)
      );

      CREATE TABLE runner_tasks (
        company_id text NOT NULL REFERENCES runner_companies,
        id text NOT NULL,
        assignee_agent_id text,
        work_mode text NOT NULL CHECK (work_mode IN ('standard', 'ask', 'planning', 'skill_test')),
        plan_accepted boolean NOT NULL DEFAULT false,
        PRIMARY KEY (company_id, id),
        FOREIGN KEY (company_id, assignee_agent_id) REFERENCES runner_agents
      );

      -- A deleted run keeps its row, emptied, so that its id is never admitted again.
      CREATE TABLE runner_runs (
        id text PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        company_id text NOT NULL,
        agent_id text NOT NULL,
        task_id text NOT NULL,
        responsible_user_id text,
        status text NOT NULL DEFAULT 'active'
          CHECK (status IN ('active', 'stopped', 'succeeded', 'failed', 'yielded', 'deleted')),
        generation integer NOT NULL DEFAULT 1,
        admitted_mode text NOT NULL,
        scope text NOT NULL CHECK (scope IN ('standard', 'skill_test')),
        hosts text[],
        api_tools boolean NOT NULL,
        provider text,
        kind text NOT NULL CHECK (kind IN ('task', 'review', 'plugin')),
        connection_id text,
        sealed_secrets bytea,
        binding_digest text NOT NULL,
        receipt_count integer NOT NULL DEFAULT 0,
        created_at timestamptz NOT NULL DEFAULT now(),
        ended_at timestamptz,
        CHECK ((status = 'active') = (ended_at IS NULL)),
        FOREIGN KEY (company_id, agent_id) REFERENCES runner_agents,
        FOREIGN KEY (company_id, task_id) REFERENCES runner_tasks
      ) WITH (fillfactor = 70);
      CREATE INDEX runner_runs_by_company ON runner_runs (company_id, seq);

      -- Pending while outcome is null; a pending receipt whose lease has lapsed counts as unknown.
      CREATE TABLE runner_receipts (
        run_id text NOT NULL REFERENCES runner_runs,
        call_id text NOT NULL,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        sender uuid NOT NULL,
        company_id text NOT NULL,
        agent_id text NOT NULL,
        task_id text NOT NULL,
        tool text NOT NULL,
        api_operation_id text NOT NULL,
        audit_action text NOT NULL,
        audit_details jsonb NOT NULL,
        arguments_digest text NOT NULL,
        host text,
        sealed_target bytea,
        write_digest text,
        blocks_twins boolean NOT NULL,
        outcome text CHECK (outcome IN ('completed', 'rejected', 'unknown')),
        status integer,
        sealed_result bytea,
        unknown_at timestamptz,
        resolved_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now(),
        CONSTRAINT runner_receipts_by_call PRIMARY KEY (run_id, call_id),
        CHECK (unknown_at IS NOT NULL OR coalesce(outcome, 'unknown') <> 'unknown'),
        CHECK (NOT blocks_twins OR (write_digest IS NOT NULL AND unknown_at IS NOT NULL))
      );
      COMMENT ON COLUMN runner_receipts.unknown_at IS
        'When the outcome became unknown. For a pending receipt this is its lease, kept in the future by its sender. '
        'A success that is recorded after the lease has lapsed keeps it.';
      CREATE UNIQUE INDEX runner_receipts_one_open_write ON runner_receipts (company_id, task_id, write_digest)
        WHERE blocks_twins;
      CREATE INDEX runner_receipts_unsettled ON runner_receipts (seq) WHERE unknown_at IS NOT NULL;
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      DROP TABLE runner_receipts, runner_runs, runner_tasks, runner_agents, runner_companies, runner_audit, runner_keys
    `);
  }
}
