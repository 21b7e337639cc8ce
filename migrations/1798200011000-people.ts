import type { MigrationInterface, QueryRunner } from 'typeorm';

export class People1798200011000 implements MigrationInterface {
  async up(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      CREATE TABLE runner_user_credentials (
        company_id text NOT NULL,
        user_id text NOT NULL,
        host text NOT NULL,
        type text NOT NULL CHECK (type IN ('token', 'oauth2')),
        target_digest text NOT NULL,
        version uuid NOT NULL UNIQUE,
        sealed_tokens bytea NOT NULL,
        renew_at timestamptz,
        can_refresh boolean NOT NULL,
        may_repeat_refresh boolean NOT NULL DEFAULT false,
        refresher uuid UNIQUE,
        refresh_until timestamptz,
        fault text CHECK (fault IN ('revoked', 'refresh_lost')),
        connected_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (company_id, user_id, host),
        CHECK ((refresher IS NULL) = (refresh_until IS NULL))
      );
      COMMENT ON COLUMN runner_user_credentials.target_digest IS
        'Of the server and the OAuth client that the tokens are for. They go to no other.';
      COMMENT ON COLUMN runner_user_credentials.version IS 'Changes whenever the tokens do.';
      COMMENT ON COLUMN runner_user_credentials.may_repeat_refresh IS
        'The last refresh showed that the provider does not rotate refresh tokens.';

      CREATE TABLE runner_consents (
        state_digest text PRIMARY KEY,
        company_id text NOT NULL,
        user_id text NOT NULL,
        host text NOT NULL,
        needs_session boolean NOT NULL,
        sealed_request bytea NOT NULL,
        expires_at timestamptz NOT NULL
      );

      ALTER TABLE runner_runs ADD is_personal boolean NOT NULL DEFAULT false;
      CREATE UNIQUE INDEX runner_runs_one_personal ON runner_runs (company_id, responsible_user_id)
        WHERE is_personal AND status = 'active';
    `);
  }

  async down(queryRunner: QueryRunner): Promise<void> {
    await queryRunner.query(`
      ALTER TABLE runner_runs DROP is_personal;
      DROP TABLE runner_consents, runner_user_credentials;
    `);
  }
}
