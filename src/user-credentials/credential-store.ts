import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { userAuthOf } from '../../config/index.js';
import type { Host, IssuedToken } from '../hosts/index.js';
import { Database, prepared, type Queryable, Sealer } from '../platform/index.js';
import type { Person } from '../web/index.js';

export interface CredentialKey extends Person {
  host: string;
}

export const CREDENTIAL_TYPES = ['token', 'oauth2'] as const;
export type CredentialType = (typeof CREDENTIAL_TYPES)[number];

export type Tokens = Omit<IssuedToken, 'seconds'>;

export interface StoredCredential extends CredentialKey {
  type: CredentialType;
  targetDigest: string;
  version: string;
  sealedTokens: Buffer;
  /** The access token must be refreshed before it is used. */
  isDue: boolean;
  fault: 'revoked' | 'refresh_lost' | 'expired' | null;
  connectedAt: Date;
}

// A lapsed refresh is not written down as lost, so that its answer still counts if it comes late.
const COLUMNS = `company_id AS "companyId", user_id AS "userId", host, type, target_digest AS "targetDigest", version,
  sealed_tokens AS "sealedTokens", coalesce(renew_at <= now(), false) AS "isDue", connected_at AS "connectedAt",
  coalesce(fault, CASE
    WHEN refresh_until <= now() AND NOT may_repeat_refresh THEN 'refresh_lost'
    WHEN renew_at <= now() AND NOT can_refresh THEN 'expired' END) AS fault`;
const OF_PERSON = 'FROM runner_user_credentials WHERE company_id = $1 AND user_id = $2';
const FIND = prepared(`SELECT ${COLUMNS} ${OF_PERSON} AND host = $3`);

const REPLACE = `
  INSERT INTO runner_user_credentials
    (company_id, user_id, host, type, target_digest, version, sealed_tokens, can_refresh, renew_at)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, now() + $9 * interval '1 second')
  ON CONFLICT (company_id, user_id, host) DO UPDATE SET
    type = $4, target_digest = $5, version = $6, sealed_tokens = $7, can_refresh = $8, renew_at = excluded.renew_at,
    may_repeat_refresh = false, refresher = NULL, refresh_until = NULL, fault = NULL, connected_at = now()
  RETURNING ${COLUMNS}`;

const LONGEST_LIFE_SECONDS = 10 * 365 * 86_400;
const RENEW_EARLY = { seconds: 60, shareOfLife: 0.2 };

/** For how long a token is used: nearly all of its life, so that it does not expire on the way. */
export function usableSeconds({ seconds }: IssuedToken): number | undefined {
  if (seconds === undefined || seconds > LONGEST_LIFE_SECONDS) return undefined;
  return seconds - Math.min(RENEW_EARLY.seconds, seconds * RENEW_EARLY.shareOfLife);
}

/** Each person's tokens, sealed so that they open for that person and host alone. */
@Injectable()
export class CredentialStore {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
  ) {}

  async find({ companyId, userId, host }: CredentialKey): Promise<StoredCredential | undefined> {
    return (await this.database.query<StoredCredential>(FIND, [companyId, userId, host]))[0];
  }

  list({ companyId, userId }: Person): Promise<StoredCredential[]> {
    return this.database.query(`SELECT ${COLUMNS} ${OF_PERSON} ORDER BY host`, [companyId, userId]);
  }

  async replace(
    { companyId, userId }: Person,
    host: Host,
    { type, ...issued }: IssuedToken & { type: CredentialType },
    transaction: Queryable,
  ): Promise<StoredCredential> {
    const sealed = this.seal({ companyId, userId, host: host.name }, issued);
    const [stored] = await transaction.query<StoredCredential>(REPLACE, [
      ...[companyId, userId, host.name, type, this.targetDigestOf(host, type), randomUUID(), sealed],
      ...[issued.refreshToken !== undefined, usableSeconds(issued)],
    ]);
    return stored!;
  }

  /** Says whether there was one. */
  async remove({ companyId, userId, host }: CredentialKey, transaction: Queryable): Promise<boolean> {
    const sql = `DELETE ${OF_PERSON} AND host = $3 RETURNING host`;
    return (await transaction.query(sql, [companyId, userId, host])).length > 0;
  }

  /** A name can come to mean another server, as when two settings files share one database. */
  isFor(host: Host, { type, targetDigest }: StoredCredential): boolean {
    return targetDigest === this.targetDigestOf(host, type);
  }

  targetDigestOf(host: Host, type: CredentialType): string {
    const auth = userAuthOf(host.auth);
    const server = host.baseUrl === undefined ? host.openapi : new URL(host.baseUrl).origin;
    const client = type === 'oauth2' && auth?.type === 'oauth2-user' && [auth.tokenUrl, auth.clientId];
    return this.sealer.digest(JSON.stringify([server, client]), ['credential target']);
  }

  seal(key: CredentialKey, { accessToken, refreshToken }: Tokens): Buffer {
    return this.sealer.seal(JSON.stringify({ accessToken, refreshToken }), contextOf(key));
  }

  open(stored: StoredCredential): Tokens {
    return JSON.parse(this.sealer.open(stored.sealedTokens, contextOf(stored))) as Tokens;
  }
}

function contextOf({ companyId, userId, host }: CredentialKey): string[] {
  return ['user credential', companyId, userId, host];
}
