import { Controller, Get, Logger, type OnModuleInit, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { IDToken } from 'openid-client';
import { AuditLog, describeError, isId, Problem } from '../platform/index.js';
import {
  CALLBACK_PATH,
  PAGE_HEADERS,
  PageRoute,
  Pages,
  ProviderCallback,
  providerRefused,
  PublicAddress,
  SealedCookies,
  Sessions,
} from '../web/index.js';
import { IdentityProvider } from './identity-provider.js';
import { PersonalRuns } from './personal-runs.js';

/** It waits in a cookie, so only the browser that began a sign-in can complete it, and a stranger's visit stores nothing. */
interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
  next: string;
}

const PATH = '/sign-in/provider';
const COOKIE = 'hatchway_sign_in';
const ATTEMPT_SECONDS = 600;

/** Signs a person in to the pages, by OpenID Connect. */
@Controller(PATH)
export class SignInController implements OnModuleInit {
  private readonly logger = new Logger(SignInController.name);

  constructor(
    private readonly address: PublicAddress,
    private readonly audit: AuditLog,
    private readonly callback: ProviderCallback,
    private readonly cookies: SealedCookies,
    private readonly pages: Pages,
    private readonly provider: IdentityProvider,
    private readonly sessions: Sessions,
    private readonly personalRuns: PersonalRuns,
  ) {}

  onModuleInit(): void {
    if (!this.provider.isConfigured) return;
    this.pages.signInLinks.set(`Sign in with ${new URL(this.provider.settings.issuer).host}`, PATH);
    this.callback.receivers.push((answer, reply) => this.receive(answer, reply));
  }

  @Get()
  @PageRoute('Go to the identity provider to sign in')
  async begin(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const configuration = await this.provider.configuration();
    const client = await import('openid-client');
    const attempt: Attempt = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
      next: this.pages.ownPath(String((request.query as { next?: unknown }).next)),
    };
    const hasProfile = configuration.serverMetadata().scopes_supported?.includes('profile');
    const url = client.buildAuthorizationUrl(configuration, {
      redirect_uri: this.address.url(CALLBACK_PATH),
      scope: hasProfile ? 'openid profile' : 'openid',
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    });
    this.cookies.set(reply, COOKIE, attempt, ATTEMPT_SECONDS);
    void reply.headers(PAGE_HEADERS).redirect(url.href, 303);
  }

  private async receive(answer: URLSearchParams, reply: FastifyReply): Promise<boolean> {
    const attempt = this.cookies.find<Attempt>(reply.request, COOKIE);
    if (attempt?.state !== answer.get('state')) return false;
    this.cookies.clear(reply, COOKIE);
    if (!answer.has('code')) throw providerRefused(answer);

    const claims = await this.exchange(answer, attempt);
    const person = this.personalRuns.personOf(claims.sub);
    const shownName = [claims.preferred_username, claims.name].find(isId);
    await this.audit.record('user.signed_in', person, { userId: person.userId });
    this.sessions.begin(reply, { name: person.userId, shownName, isAdmin: false, person });
    this.pages.redirect(reply, attempt.next);
    return true;
  }

  private async exchange(answer: URLSearchParams, { state, nonce, verifier }: Attempt): Promise<IDToken> {
    const configuration = await this.provider.configuration();
    const client = await import('openid-client');
    const url = new URL(`${this.address.url(CALLBACK_PATH)}?${answer}`);
    try {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      return (await client.authorizationCodeGrant(configuration, url, checks)).claims()!;
    } catch (error) {
      this.logger.warn({ message: 'A sign-in failed', ...describeError(error) });
      const cause = error instanceof client.ResponseBodyError ? ` It answered with ${error.error}.` : '';
      throw Problem.of(
        'provider_refused',
        `The provider did not confirm who you are.${cause} Sign in again. If this lasts, an admin must check the client id, secret and clientAuth of "identity".`,
      );
    }
  }
}
