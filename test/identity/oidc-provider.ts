import { generateKeyPairSync, type JsonWebKey, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

export const IDENTITY_ENV = { IDENTITY_ID: 'hatchway-pages', IDENTITY_SECRET: 'secret-of-the-pages' };

export type OidcProvider = Awaited<ReturnType<typeof startOidcProvider>>;

export function newKey() {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  return { ...privateKey.export({ format: 'jwk' }), kid: randomUUID() };
}

/** The real `oidc-provider` on loopback. It answers 503 until `serve` is called. Anybody signs in by giving a name. */
export async function startOidcProvider() {
  let listener: RequestListener = (_request, response) => response.writeHead(503).end();
  const server = createServer((request, response) => listener(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  /** Starts it afresh, signing with the first of `keys`. */
  function serve(hatchwayUrl: string, keys: JsonWebKey[]) {
    const configuration = {
      jwks: { keys },
      cookies: { keys: ['for-tests'] },
      clients: [
        {
          client_id: IDENTITY_ENV.IDENTITY_ID,
          client_secret: IDENTITY_ENV.IDENTITY_SECRET,
          redirect_uris: [`${hatchwayUrl}/oauth/callback`],
        },
      ],
      scopes: ['openid', 'offline_access', 'hatchway'],
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      features: {
        devInteractions: { enabled: false },
        registration: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: (_context, audience) => ({
            audience,
            scope: 'hatchway',
            accessTokenFormat: 'jwt',
          }),
        },
      },
    };
    const provider = new Provider(issuer, outOfSandbox(configuration));
    const callback = provider.callback();
    listener = async (request, response) => {
      if (!request.url!.startsWith('/interaction/')) return callback(request, response);
      if (request.method === 'GET') {
        return response
          .setHeader('content-type', 'text/html')
          .end('<form method="post"><input name="login"><button>Go</button></form>');
      }
      const accountId = new URLSearchParams(await text(request)).get('login')!;
      const { params } = await provider.interactionDetails(request, response);
      const grant = new provider.Grant({ accountId, clientId: params.client_id as string });
      grant.addOIDCScope(params.scope as string);
      if (params.resource) grant.addResourceScope(params.resource as string, 'hatchway');
      await provider.interactionFinished(request, response, {
        login: { accountId },
        consent: { grantId: await grant.save() },
      });
    };
  }

  return {
    issuer,
    identity: {
      issuer,
      companyId: 'acme',
      clientIdEnv: 'IDENTITY_ID',
      clientSecretEnv: 'IDENTITY_SECRET',
      scopes: ['hatchway'],
    },
    serve,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Signs in at the provider as a browser would, and gives the address that it is sent back to. */
export async function signInAt(start: string | URL, login: string): Promise<URL> {
  const cookies = new Map<string, string>();
  let url = new URL(start);
  for (const { origin } = url; url.origin === origin;) {
    const form = url.pathname.startsWith('/interaction/') && {
      method: 'POST',
      body: new URLSearchParams({ login }),
    };
    const reply = await fetch(url, {
      ...form,
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
    });
    for (const cookie of reply.headers.getSetCookie())
      cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    if (!reply.headers.has('location')) throw new Error(`The provider answered: ${await reply.text()}`);
    url = new URL(reply.headers.get('location')!, url);
  }
  return url;
}

/** The provider takes only objects of Node's own making, which literals in Jest's sandbox are not. */
function outOfSandbox(value) {
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(outOfSandbox);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, outOfSandbox(field)]));
}
