import { Inject, Injectable, Logger } from '@nestjs/common';
import type { Configuration } from 'openid-client';
import { type IdentitySettings, SETTINGS, type Settings } from '../../config/index.js';
import { describeError, Problem } from '../platform/index.js';

const TIMEOUT_SECONDS = 10;

/** The OpenID provider that `identity` names. It is first asked when somebody needs it, so a start never waits for it. */
@Injectable()
export class IdentityProvider {
  private readonly logger = new Logger(IdentityProvider.name);
  private discovered?: Promise<Configuration>;

  constructor(@Inject(SETTINGS) private readonly all: Settings) {}

  get isConfigured(): boolean {
    return this.all.identity !== undefined;
  }

  /** Throws 404 without `identity`. */
  get settings(): IdentitySettings {
    if (this.all.identity) return this.all.identity;
    throw Problem.of(
      'identity_not_configured',
      'Nobody signs in here, since the settings have no "identity". Use a run token or the admin token.',
    );
  }

  /** Throws 503. */
  configuration(): Promise<Configuration> {
    return (this.discovered ??= this.discover(this.settings).catch((error: unknown) => {
      this.discovered = undefined;
      throw this.unavailable('metadata', error);
    }));
  }

  unavailable(what: 'metadata' | 'keys', error: unknown): Problem {
    this.logger.warn({
      message: `The identity provider's ${what} could not be read`,
      ...describeError(error),
    });
    return Problem.of(
      'identity_unavailable',
      `The ${what} of ${this.settings.issuer} could not be read. Try again. If this lasts, an admin must check that identity.issuer is the "issuer" of its /.well-known/openid-configuration.`,
    );
  }

  private async discover({
    issuer,
    clientId,
    clientSecret,
    clientAuth,
  }: IdentitySettings): Promise<Configuration> {
    const client = await import('openid-client');
    const url = new URL(issuer);
    return client.discovery(
      url,
      clientId,
      clientSecret,
      clientAuth === 'basic' ? client.ClientSecretBasic() : undefined,
      {
        timeout: TIMEOUT_SECONDS,
        // The settings allow http on loopback only.
        execute: url.protocol === 'http:' ? [client.allowInsecureRequests] : [],
      },
    );
  }
}
