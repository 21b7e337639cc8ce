import { createHash, randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { startHost } from '../support/index.js';

export const CLIENT_ENV = { OAUTH_ID: 'hatchway', OAUTH_SECRET: 'client-secret-that-no-model-may-see' };

interface Grant {
  person: string;
  refreshToken: string;
  isRevoked: boolean;
}

export type RotatingProvider = Awaited<ReturnType<typeof startRotatingProvider>>;

/** An OAuth provider that checks PKCE, rotates refresh tokens, and revokes a whole grant when one is used twice. */
export async function startRotatingProvider() {
  const codes = new Map<string, { person: string; asked: URLSearchParams }>();
  const grants = new Map<string, Grant>();
  const refuse = (response: ServerResponse, error: string) =>
    response.writeHead(400).end(JSON.stringify({ error }));

  function issue(grant: Grant, rotates = true) {
    const access_token = `access-${randomUUID()}`;
    if (rotates) grant.refreshToken = `refresh-${randomUUID()}`;
    grants.set(access_token, grant).set(grant.refreshToken, grant);
    return {
      access_token,
      token_type: 'bearer',
      expires_in: provider.seconds,
      refresh_token: rotates ? grant.refreshToken : undefined,
    };
  }

  const server = await startHost([], async ({ method, body, headers }, response) => {
    server.requests.length = 0;
    if (method === 'GET') return response.setHeader('content-type', 'text/plain').end('Do you consent?');
    const form = new URLSearchParams(body.toString());
    if (headers.authorization !== `Basic ${btoa(Object.values(CLIENT_ENV).join(':'))}`)
      return refuse(response, 'invalid_client');
    if (form.get('grant_type') === 'authorization_code') {
      const { person, asked } = codes.get(form.get('code')!) ?? {};
      codes.delete(form.get('code')!);
      const challenge = createHash('sha256').update(form.get('code_verifier')!).digest('base64url');
      const fits =
        asked?.get('code_challenge') === challenge && asked.get('redirect_uri') === form.get('redirect_uri');
      return fits
        ? issue({ person: person!, refreshToken: '', isRevoked: false })
        : refuse(response, 'invalid_grant');
    }
    if (provider.isDown) return response.writeHead(503).end();
    provider.refreshes++;
    const grant = grants.get(form.get('refresh_token')!)!;
    if (grant.refreshToken !== form.get('refresh_token')) {
      provider.reuses++;
      grant.isRevoked = true;
    }
    if (grant.isRevoked) return refuse(response, 'invalid_grant');
    const answer = issue(grant, provider.rotates);
    await provider.beforeAnswering?.(response);
    return answer;
  });

  const provider = {
    auth: {
      type: 'oauth2-user',
      authorizationUrl: `${server.url}/authorize?tenant=acme`,
      tokenUrl: `${server.url}/token`,
      clientIdEnv: 'OAUTH_ID',
      clientSecretEnv: 'OAUTH_SECRET',
    },
    seconds: 3600,
    rotates: true,
    isDown: false,
    refreshes: 0,
    reuses: 0,
    /** Runs once a refresh has taken effect. */
    beforeAnswering: undefined as ((response: ServerResponse) => unknown) | undefined,
    tokens: () => [...grants.keys()],
    /** Whose token an `Authorization` header holds, if it is still good. */
    personOf(authorization = '') {
      const grant = grants.get(authorization.replace('Bearer ', ''));
      return grant?.isRevoked ? undefined : grant?.person;
    },
    revoke: (person: string) => grants.forEach((grant) => (grant.isRevoked ||= grant.person === person)),
    /** A person consents at `url`. Gives the address that their browser is sent back to. */
    consent(url: string, person: string) {
      const [asked, code] = [new URL(url).searchParams, randomUUID()];
      codes.set(code, { person, asked });
      return `${asked.get('redirect_uri')}?${new URLSearchParams({ code, state: asked.get('state')! })}`;
    },
    close: server.close,
  };
  return provider;
}

export const credentialsOf = (userId: string, companyId = 'acme') =>
  `/admin/v1/companies/${companyId}/users/${encodeURIComponent(userId)}/credentials`;
