import { Injectable } from '@nestjs/common';
import { Readable } from 'node:stream';
import getRawBody from 'raw-body';
import { type HostAuth, MIB } from '../../config/index.js';
import { Clock, Problem } from '../platform/index.js';
import { basicAuthorization, type HostCredential } from './credential.js';
import { TransportError } from './host-response.js';
import { HttpClient } from './http-client.js';

type ClientCredentials = Extract<HostAuth, { type: 'oauth2-client-credentials' }>;

interface Grant {
  credential: Promise<HostCredential>;
  renewAt: number;
}

const ASSUMED_LIFE_SECONDS = 300;
const SHARE_OF_LIFE_USED = 0.8;

/** Access tokens of the OAuth 2 client credentials flow. Calls that need one at the same time share one request. */
@Injectable()
export class OAuthTokens {
  private readonly grants = new Map<HostAuth, Grant>();

  constructor(
    private readonly http: HttpClient,
    private readonly clock: Clock,
  ) {}

  credentialFor(auth: ClientCredentials): Promise<HostCredential> {
    const now = this.clock.now();
    const held = this.grants.get(auth);
    if (held && now < held.renewAt) return held.credential;

    const grant: Grant = {
      renewAt: Infinity,
      credential: this.request(auth).then(
        ({ credential, seconds }) => {
          grant.renewAt = now + seconds * 1000 * SHARE_OF_LIFE_USED;
          return credential;
        },
        (error: unknown) => {
          this.forget(auth);
          throw error instanceof Problem
            ? error
            : noToken(error instanceof TransportError ? error.message : UNREADABLE);
        },
      ),
    };
    this.grants.set(auth, grant);
    return grant.credential;
  }

  forget(auth: HostAuth): void {
    this.grants.delete(auth);
  }

  private async request(auth: ClientCredentials): Promise<{ credential: HostCredential; seconds: number }> {
    const form = new URLSearchParams({ grant_type: 'client_credentials' });
    if (auth.scopes.length > 0) form.set('scope', auth.scopes.join(' '));
    const response = await this.http.send({
      method: 'POST',
      url: new URL(auth.tokenUrl).href,
      headers: {
        accept: 'application/json',
        authorization: basicAuthorization(
          encodeURIComponent(auth.clientId),
          encodeURIComponent(auth.clientSecret),
        ),
        'content-type': 'application/x-www-form-urlencoded',
      },
      body: Buffer.from(form.toString()),
    });
    try {
      if (response.status !== 200) throw noToken(`It answered ${response.status}.`);
      const text = await getRawBody(Readable.from(response.body), { limit: MIB, encoding: true });
      const { access_token: token, expires_in: life } = JSON.parse(text) as Record<string, unknown>;
      if (typeof token !== 'string' || !/^[\x21-\x7e]+$/.test(token)) throw noToken(UNREADABLE);
      return {
        credential: { headers: { authorization: `Bearer ${token}` }, secrets: [token, auth.clientSecret] },
        seconds: Number(life) > 0 ? Number(life) : ASSUMED_LIFE_SECONDS,
      };
    } finally {
      response.cancel();
    }
  }
}

const UNREADABLE = 'Its answer holds no access token.';

function noToken(cause: string): Problem {
  return Problem.of(
    'host_credential_unavailable',
    `The host's token endpoint gave no token. ${cause} Repeat the call with the same call id; if this lasts, an admin must check the host's auth settings.`,
  );
}
