import { Readable } from 'node:stream';
import getRawBody from 'raw-body';
import { MIB, type TransportSettings } from '../../config/index.js';
import { isJsonObject, type JsonObject } from '../platform/index.js';
import { basicAuthorization } from './credential.js';
import { TransportError } from './host-response.js';
import type { HttpClient } from './http-client.js';
import { SecretMask } from './secret-mask.js';

export interface OAuthClient {
  tokenUrl: string;
  clientId: string;
  clientSecret: string;
  /** Whether the id and secret go in a Basic header, which is the default, or in the form. */
  clientAuth?: 'basic' | 'post';
}

export interface IssuedToken {
  accessToken: string;
  /** Its life, if the provider says. */
  seconds?: number;
}

/** A token endpoint gave no token. The message is safe to show. */
export class TokenRefusal extends Error {}

/** Asks an OAuth 2 token endpoint for a token, over the host's transport. `grant` is the form to send. */
export async function requestToken(
  http: HttpClient,
  { tokenUrl, clientId, clientSecret, clientAuth }: OAuthClient,
  grant: Record<string, string>,
  via: TransportSettings,
): Promise<IssuedToken> {
  const isPosted = clientAuth === 'post';
  const form = new URLSearchParams({
    ...grant,
    ...(isPosted && { client_id: clientId, client_secret: clientSecret }),
  });
  const headers = {
    accept: 'application/json',
    'content-type': 'application/x-www-form-urlencoded',
    ...(!isPosted && {
      authorization: basicAuthorization(encodeURIComponent(clientId), encodeURIComponent(clientSecret)),
    }),
  };
  const response = await http
    .send({ method: 'POST', url: new URL(tokenUrl).href, headers, body: Buffer.from(form.toString()), via })
    .catch((error: TransportError) => Promise.reject(new TokenRefusal(error.message)));
  const answer = await readAnswer(response.body).finally(() => response.cancel());

  const { access_token: accessToken, expires_in: life, error } = answer;
  const isOk = response.status === 200 || response.status === 201;
  if (isOk && typeof accessToken === 'string' && /^[\x21-\x7e]+$/.test(accessToken)) {
    return { accessToken, seconds: Number(life) > 0 ? Number(life) : undefined };
  }
  // Only the code is shown, since a description may quote the request.
  if (typeof error === 'string' && /^[\w.:-]{1,64}$/.test(error)) {
    const code = new SecretMask([clientSecret]).mask(error);
    throw new TokenRefusal(`It answered ${response.status} with the error ${code}.`);
  }
  throw new TokenRefusal(isOk ? 'Its answer holds no access token.' : `It answered ${response.status}.`);
}

async function readAnswer(body: AsyncIterable<Buffer>): Promise<JsonObject> {
  try {
    const answer: unknown = JSON.parse(await getRawBody(Readable.from(body), { limit: MIB, encoding: true }));
    return isJsonObject(answer) ? answer : {};
  } catch (error) {
    if (error instanceof TransportError) throw new TokenRefusal(error.message);
    return {};
  }
}
