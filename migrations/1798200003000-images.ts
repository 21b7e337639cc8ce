import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Images1798200003000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      CREATE TABLE runner_connections (
        company_id text NOT NULL,
        id text NOT NULL,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        name text,
        provider text NOT NULL,
        method text NOT NULL,
        sealed_key bytea,
        custom_routing boolean NOT NULL DEFAULT false,
        grant_audience text[] NOT NULL DEFAULT '{}',
        grant_agent_ids text[] NOT NULL DEFAULT '{}',
        grant_revoked boolean NOT NULL DEFAULT false,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (company_id, id)
      );

      -- No foreign keys: a cost outlives the run and the connection that caused it.
      CREATE TABLE cost_events (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        company_id text NOT NULL,
        agent_id text NOT NULL,
        task_id text NOT NULL,
        run_id text NOT NULL,
        call_id text NOT NULL,
        connection_id text NOT NULL,
        provider text NOT NULL,
        model text NOT NULL,
        billing_type text NOT NULL DEFAULT 'metered_api',
        cost_status text NOT NULL DEFAULT 'estimated',
        cost_usd numeric NOT NULL CHECK (cost_usd >= 0),
        rate_card text NOT NULL,
        input_tokens integer,
        output_tokens integer,
        confirmed boolean NOT NULL DEFAULT false,
        pending_until timestamptz,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      COMMENT ON COLUMN cost_events.pending_until IS
        'The lease of the process that is buying this image; null once it has settled.';
      CREATE INDEX cost_events_by_agent ON cost_events (company_id, agent_id, created_at);
      CREATE INDEX cost_events_by_call ON cost_events (run_id, call_id);
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query('DROP TABLE cost_events, runner_connections');
  }
}
