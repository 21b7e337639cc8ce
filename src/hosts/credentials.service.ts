import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { authsOf, type SingleAuth, type UserAuth } from '../../config/index.js';
import { Problem } from '../errors/index.js';
import { basicAuthorization, bearer, type Caller, combined, type HostCredential } from './credential.js';
import type { Host } from './host.js';
import { OAuthTokens } from './oauth-tokens.js';
import { RunJwts } from './run-jwts.js';
import { SecretMask } from './secret-mask.js';

// Some hosts take an API key as the user name. A short name beside a password is just a name.
const SHORTEST_KEY = 16;

/** Keeps each person's own credentials. */
export interface UserCredentialSource {
  /** Throws 403 `connection_required`. */
  credentialFor(host: Host, auth: UserAuth, caller: Caller): Promise<HostCredential>;
}

/** Gives each request the credential of its host, and of no other. */
@Injectable()
export class Credentials {
  /** A mask holds its credential, so that of a token which has been replaced must not stay in memory. */
  private readonly masks = new LRUCache<string, SecretMask>({ max: 2000, ttl: 60_000, ttlAutopurge: true });
  /** Set by the module further up that keeps them. */
  ofUsers!: UserCredentialSource;

  constructor(
    private readonly oauthTokens: OAuthTokens,
    private readonly runJwts: RunJwts,
  ) {}

  async for(host: Host, caller: Caller): Promise<HostCredential> {
    const standard = (): Promise<HostCredential> => this.standard(host, caller);
    const credential = await (host.adapter.credential?.(host, caller, standard) ?? standard());
    return host.maskedValues?.length
      ? { ...credential, secrets: [...credential.secrets, ...host.maskedValues] }
      : credential;
  }

  /** The part of a host's credential that belongs to no run. */
  async shared(host: Host): Promise<HostCredential> {
    return combined(await Promise.all(authsOf(host.auth).map(async (auth) => this.sharedPart(host, auth))));
  }

  maskOf({ secrets }: HostCredential): SecretMask {
    const key = secrets.join('\n');
    let mask = this.masks.get(key);
    if (!mask) this.masks.set(key, (mask = new SecretMask(secrets)));
    return mask;
  }

  private async standard(host: Host, caller: Caller): Promise<HostCredential> {
    if (host.auth.type !== 'list') return this.part(host, host.auth, caller);
    return combined(await Promise.all(host.auth.items.map((auth) => this.part(host, auth, caller))));
  }

  private async part(host: Host, auth: SingleAuth, caller: Caller): Promise<HostCredential> {
    switch (auth.type) {
      case 'run-token':
        if (Object.hasOwn(caller.hostTokens, host.name)) return bearer(caller.hostTokens[host.name]!);
        throw Problem.of(
          'host_token_missing',
          `This run has no token for the host "${host.name}". It must be admitted with one in hostTokens.`,
        );
      case 'user-token':
      case 'oauth2-user':
        return this.ofUsers.credentialFor(host, auth, caller);
      case 'run-jwt':
        return this.runJwts.credentialFor(auth.secret, {
          sub: caller.agentId,
          company_id: caller.companyId,
          run_id: caller.runId,
          task_id: caller.taskId,
          responsible_user_id: caller.responsibleUserId,
          scope: caller.scope,
        });
      default:
        return this.sharedPart(host, auth);
    }
  }

  private sharedPart(host: Host, auth: SingleAuth): HostCredential | Promise<HostCredential> {
    switch (auth.type) {
      case 'bearer':
        return bearer(auth.token, auth.scheme);
      case 'api-key':
        return auth.in === 'header'
          ? { headers: { [auth.name.toLowerCase()]: auth.value }, secrets: [auth.value] }
          : { headers: {}, query: { [auth.name]: auth.value }, secrets: [auth.value] };
      case 'basic': {
        const authorization = basicAuthorization(auth.username, auth.password);
        const isKey = auth.password === '' || auth.username.length >= SHORTEST_KEY;
        const secrets = [
          authorization.slice('Basic '.length),
          auth.password,
          ...(isKey ? [auth.username] : []),
        ];
        return { headers: { authorization }, secrets };
      }
      case 'oauth2-client-credentials':
        return this.oauthTokens.credentialFor(auth, host);
      default:
        return { headers: {}, secrets: [] };
    }
  }
}
