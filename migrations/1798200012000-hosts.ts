import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Hosts1798200012000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      -- A host's key is a digest of its name and addresses: processes with other settings may share the database.
      CREATE TABLE runner_hosts (
        key text PRIMARY KEY,
        name text NOT NULL,
        base_url text,
        auth text NOT NULL,
        operations integer NOT NULL,
        warnings jsonb NOT NULL,
        last_success_at timestamptz,
        last_failure_at timestamptz,
        last_failure text,
        served_at timestamptz NOT NULL
      );

      CREATE TABLE runner_host_documents (
        key text PRIMARY KEY,
        reloads integer NOT NULL,
        digest text NOT NULL,
        sealed_texts bytea NOT NULL,
        kept_at timestamptz NOT NULL DEFAULT now()
      );
      ALTER TABLE runner_host_documents ALTER sealed_texts SET STORAGE EXTERNAL;

      -- Which reload of a host each living process has followed.
      CREATE TABLE runner_host_processes (
        key text NOT NULL,
        process_id uuid NOT NULL,
        reloads integer NOT NULL,
        reload_fault text,
        lease_until timestamptz NOT NULL,
        PRIMARY KEY (key, process_id)
      );

      ALTER TABLE runner_runs ADD lease_until timestamptz;
      COMMENT ON COLUMN runner_runs.lease_until IS
        'Renewed by the process that the run lives in, if any. It equals ended_at if the run ended because it lapsed.';
      CREATE INDEX runner_runs_leased ON runner_runs (lease_until) WHERE status = 'active' AND lease_until IS NOT NULL;

      -- Work that only one process does at a time.
      CREATE TABLE runner_chores (
        name text PRIMARY KEY,
        holder uuid NOT NULL,
        lease_until timestamptz NOT NULL
      );
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      DROP TABLE runner_chores, runner_host_processes, runner_host_documents, runner_hosts;
      ALTER TABLE runner_runs DROP lease_until;
    `);
  }
}
