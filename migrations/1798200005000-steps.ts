import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Steps1798200005000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      ALTER TABLE runner_receipts
        ADD state text NOT NULL DEFAULT 'settled'
          CHECK (state IN ('sending', 'lost', 'to_inspect', 'settled', 'copied')),
        ADD step integer NOT NULL DEFAULT 0,
        ADD step_digest text,
        ADD has_former_digest boolean NOT NULL DEFAULT false,
        ADD inspectable_at timestamptz,
        ADD inspected_at timestamptz,
        ADD caller_request_id text,
        ADD undelivered_at timestamptz,
        DROP CONSTRAINT runner_receipts_by_call,
        ADD CONSTRAINT runner_receipts_by_call PRIMARY KEY (run_id, call_id, step);

      UPDATE runner_receipts SET
        has_former_digest = blocks_twins,
        state = CASE WHEN outcome IS NULL THEN 'sending' WHEN sealed_result IS NULL THEN 'lost' ELSE 'to_inspect' END,
        inspectable_at = CASE WHEN sealed_result IS NOT NULL THEN now() END
      WHERE blocks_twins OR (outcome IS NULL AND write_digest IS NULL);

      ALTER TABLE runner_receipts DROP blocks_twins;
      CREATE UNIQUE INDEX runner_receipts_one_open_write ON runner_receipts (company_id, task_id, write_digest)
        WHERE state IN ('sending', 'lost', 'to_inspect');
      CREATE INDEX runner_receipts_inspectable ON runner_receipts (company_id, task_id)
        WHERE inspectable_at IS NOT NULL;
      CREATE INDEX runner_receipts_undelivered ON runner_receipts (company_id, task_id, write_digest)
        WHERE undelivered_at IS NOT NULL;

      COMMENT ON COLUMN runner_receipts.step IS
        'From 1 for the writes of a tool that may make several. Step 0 is a whole call.';
      COMMENT ON COLUMN runner_receipts.has_former_digest IS
        'Its write_digest covers the arguments of the write, and not the encoded request.';
      COMMENT ON COLUMN runner_receipts.inspectable_at IS
        'A read that begins after this lets the same write be sent again.';
      COMMENT ON COLUMN runner_receipts.undelivered_at IS
        'The caller has gone, and has no call id with which to ask for the result.';

      -- What a tool answered once its steps were over.
      CREATE TABLE runner_call_results (
        run_id text NOT NULL REFERENCES runner_runs,
        call_id text NOT NULL,
        sealed_result bytea NOT NULL,
        PRIMARY KEY (run_id, call_id)
      );
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      DROP TABLE runner_call_results;
      ALTER TABLE runner_receipts ADD blocks_twins boolean NOT NULL DEFAULT false;
      UPDATE runner_receipts SET blocks_twins = true
      WHERE state IN ('sending', 'lost', 'to_inspect') AND write_digest IS NOT NULL;
      ALTER TABLE runner_receipts
        DROP state, DROP step, DROP step_digest, DROP has_former_digest, DROP inspectable_at, DROP inspected_at,
        DROP caller_request_id, DROP undelivered_at,
        ADD CONSTRAINT runner_receipts_by_call PRIMARY KEY (run_id, call_id);
      CREATE UNIQUE INDEX runner_receipts_one_open_write ON runner_receipts (company_id, task_id, write_digest)
        WHERE blocks_twins;
    `);
  }
}
