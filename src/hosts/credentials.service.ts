import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Problem } from '../platform/index.js';
import { basicAuthorization, type Caller, type HostCredential } from './credential.js';
import type { Host } from './host.js';
import { OAuthTokens } from './oauth-tokens.js';
import { RunJwts } from './run-jwts.js';
import { SecretMask } from './secret-mask.js';

// Some hosts take an API key as the user name. A short name beside a password is just a name.
const SHORTEST_KEY = 16;

/** Gives each request the credential of its host, and of no other. */
@Injectable()
export class Credentials {
  private readonly masks = new LRUCache<string, SecretMask>({ max: 2000 });

  constructor(
    private readonly oauthTokens: OAuthTokens,
    private readonly runJwts: RunJwts,
  ) {}

  for(host: Host, caller: Caller): Promise<HostCredential> {
    const standard = (): Promise<HostCredential> => this.standard(host, caller);
    return host.adapter.credential?.(host, caller, standard) ?? standard();
  }

  maskOf({ secrets }: HostCredential): SecretMask {
    const key = secrets.join('\n');
    let mask = this.masks.get(key);
    if (!mask) this.masks.set(key, (mask = new SecretMask(secrets)));
    return mask;
  }

  /** The host answered 401, so a token that it issued is not used again. */
  wasRefused(host: Host): void {
    this.oauthTokens.forget(host.auth);
  }

  private async standard({ name, auth }: Host, caller: Caller): Promise<HostCredential> {
    switch (auth.type) {
      case 'none':
        return { headers: {}, secrets: [] };
      case 'bearer':
        return bearer(auth.token);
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
        return this.oauthTokens.credentialFor(auth);
      case 'run-token':
        if (Object.hasOwn(caller.hostTokens, name)) return bearer(caller.hostTokens[name]!);
        throw Problem.of(
          'host_token_missing',
          `This run has no token for the host "${name}". It must be admitted with one in hostTokens.`,
        );
      case 'run-jwt':
        return this.runJwts.credentialFor(auth.secret, {
          sub: caller.agentId,
          company_id: caller.companyId,
          run_id: caller.runId,
          task_id: caller.taskId,
          responsible_user_id: caller.responsibleUserId,
          scope: caller.scope,
        });
    }
  }
}

function bearer(token: string): HostCredential {
  return { headers: { authorization: `Bearer ${token}` }, secrets: [token] };
}
