import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { JWTVerifyGetKey, JWTVerifyResult } from 'jose';
import { Clock, Problem, unauthorized } from '../platform/index.js';
import { PublicAddress } from '../web/index.js';
import { IdentityProvider } from './identity-provider.js';

// No shared secret: whoever knew the client's secret, or the public key, could sign with it.
const ALGORITHMS = ['RS', 'PS', 'ES']
  .flatMap((kind) => [256, 384, 512].map((bits) => kind + bits))
  .concat('EdDSA', 'Ed25519');
const KEYS_AT_MOST_EVERY_MS = 1000;
const CLOCK_SKEW_SECONDS = 60;
const ONLY_IN_OTHER_TOKENS = ['nonce', 'at_hash', 'c_hash', 's_hash', 'events'];

/** Checks the identity provider's JWT access tokens. They go no further than here. */
@Injectable()
export class AccessTokens {
  private keys?: JWTVerifyGetKey;

  constructor(
    private readonly address: PublicAddress,
    private readonly clock: Clock,
    private readonly provider: IdentityProvider,
  ) {}

  /** The address that clients ask the provider for a token to. */
  get resource(): string {
    return this.address.url('/mcp');
  }

  /** A run token is a JWT that names no issuer. Anything else is judged as an access token. */
  async isRunToken(token: string): Promise<boolean> {
    const { decodeJwt } = await import('jose');
    try {
      const { iss, generation } = decodeJwt(token);
      return iss === undefined && generation !== undefined;
    } catch {
      return false;
    }
  }

  /** Gives the token's `sub`. Throws 401, or 503 if the provider cannot be asked. */
  async verify(token: string): Promise<unknown> {
    const { errors, jwtVerify } = await import('jose');
    const { issuer, jwks_uri: keysUrl } = (await this.provider.configuration()).serverMetadata();
    const { audience = this.resource, clientId } = this.provider.settings;
    const now = this.clock.now();
    const keys = (this.keys ??= await this.keysAt(keysUrl));
    const verified = await jwtVerify(token, keys, {
      issuer,
      audience,
      algorithms: ALGORITHMS,
      requiredClaims: ['sub', 'exp'],
      currentDate: new Date(now),
      clockTolerance: CLOCK_SKEW_SECONDS,
    }).catch((error: unknown) => {
      if (error instanceof Problem) throw error;
      if (error instanceof errors.JWTExpired) throw refused('has expired');
      if (error instanceof errors.JWTClaimValidationFailed)
        throw refused(`has a wrong or missing "${error.claim}"`);
      throw refused(`is no JWT that ${issuer} has signed with one of its public keys`);
    });
    // The tolerance is for a token that seems to come from the future. None is taken after its time.
    if (verified.payload.exp! * 1000 <= now) throw refused('has expired');
    if (!isAccessToken(verified, clientId))
      throw refused('is an ID token, or of another kind that grants no access');
    return verified.payload.sub;
  }

  private async keysAt(url = ''): Promise<JWTVerifyGetKey> {
    const { createRemoteJWKSet, errors } = await import('jose');
    if (!URL.canParse(url))
      throw this.provider.unavailable('keys', new Error('The metadata has no jwks_uri.'));
    const remote = createRemoteJWKSet(new URL(url), { cooldownDuration: KEYS_AT_MOST_EVERY_MS });
    return async (header, token) => {
      const wasJustFetched = remote.coolingDown;
      try {
        return await remote(header, token).catch(async (error: unknown) => {
          if (!wasJustFetched || !(error instanceof errors.JWKSNoMatchingKey)) throw error;
          // The key may be newer than that fetch, and a refusal would make the client sign in again.
          await delay(KEYS_AT_MOST_EVERY_MS);
          return remote(header, token);
        });
      } catch (error) {
        const isOfToken =
          error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys;
        throw isOfToken ? error : this.provider.unavailable('keys', error);
      }
    };
  }
}

/** Few providers mark an access token as RFC 9068 says. An ID token can have the right audience too, so its own marks count. */
function isAccessToken({ protectedHeader, payload }: JWTVerifyResult, clientId: string): boolean {
  if (/^(application\/)?at\+jwt$/i.test(String(protectedHeader.typ)) || payload.typ === 'Bearer') return true;
  if (payload.typ === 'ID' || payload.token_use === 'id') return false;
  if (ONLY_IN_OTHER_TOKENS.some((claim) => claim in payload)) return false;
  return 'scope' in payload || 'scp' in payload || ![payload.aud].flat().includes(clientId);
}

function refused(fault: string): Problem {
  return unauthorized(`The access token ${fault}. Sign in again.`);
}
