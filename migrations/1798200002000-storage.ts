import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Storage1798200002000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      -- Assets and reservations outlive their run, so run_id is no foreign key in either.
      CREATE TABLE runner_assets (
        id text PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        kind text NOT NULL CHECK (kind IN ('snapshot', 'attachment')),
        company_id text NOT NULL,
        run_id text,
        agent_id text,
        responsible_user_id text,
        host text,
        api_operation_id text,
        remote_asset_id text,
        byte_size bigint NOT NULL CHECK (byte_size >= 0),
        sha256 text NOT NULL,
        content_type text NOT NULL,
        file_name text,
        denied_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now(),
        CHECK ((kind = 'snapshot') = (agent_id IS NOT NULL))
      );
      CREATE INDEX runner_assets_by_company ON runner_assets (company_id, seq);
      CREATE INDEX runner_assets_by_run ON runner_assets (run_id);
      -- A host's id may be too long for a B-tree.
      CREATE INDEX runner_assets_by_remote_id ON runner_assets USING hash (remote_asset_id);

      -- A reservation's id also names its temporary file, its stored object and its asset.
      CREATE TABLE runner_api_response_reservations (
        id text PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        company_id text NOT NULL,
        run_id text,
        byte_size bigint NOT NULL CHECK (byte_size >= 0),
        asset_id text UNIQUE REFERENCES runner_assets CHECK (asset_id = id),
        holds_slot boolean NOT NULL DEFAULT false,
        lease_until timestamptz,
        abandoned boolean NOT NULL DEFAULT false,
        machine_id text,
        hostname text,
        pid integer,
        created_at timestamptz NOT NULL DEFAULT now(),
        CHECK (asset_id IS NULL OR (NOT abandoned AND lease_until IS NULL AND machine_id IS NULL))
      );
      COMMENT ON COLUMN runner_api_response_reservations.abandoned IS
        'No asset can be attached any more, so the object may be deleted.';
      COMMENT ON COLUMN runner_api_response_reservations.machine_id IS
        'Where a temporary file may exist; null once it is known to be gone.';
      CREATE INDEX runner_reservations_unattached ON runner_api_response_reservations (company_id, seq)
        WHERE asset_id IS NULL;

      CREATE TABLE runner_capture_budgets (
        run_id text PRIMARY KEY REFERENCES runner_runs ON DELETE CASCADE,
        charged_bytes bigint NOT NULL CHECK (charged_bytes >= 0)
      );

      -- The sum of a company's attached reservations, so that admission costs the same however many there are.
      CREATE TABLE runner_company_storage (
        company_id text PRIMARY KEY,
        stored_bytes bigint NOT NULL CHECK (stored_bytes >= 0)
      );
      CREATE FUNCTION runner_count_stored_bytes() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF OLD.asset_id IS NOT NULL THEN
          UPDATE runner_company_storage SET stored_bytes = stored_bytes - OLD.byte_size
          WHERE company_id = OLD.company_id;
        END IF;
        IF NEW.asset_id IS NOT NULL THEN
          INSERT INTO runner_company_storage AS storage VALUES (NEW.company_id, NEW.byte_size)
          ON CONFLICT (company_id) DO UPDATE SET stored_bytes = storage.stored_bytes + NEW.byte_size;
        END IF;
        RETURN NULL;
      END $$;
      CREATE TRIGGER runner_count_stored_bytes
        AFTER INSERT OR DELETE OR UPDATE OF asset_id, byte_size ON runner_api_response_reservations
        FOR EACH ROW EXECUTE FUNCTION runner_count_stored_bytes();
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      DROP TABLE runner_company_storage, runner_capture_budgets, runner_api_response_reservations, runner_assets;
      DROP FUNCTION runner_count_stored_bytes;
    `);
  }
}
