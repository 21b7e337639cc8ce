import { Readable } from 'node:stream';
import getRawBody from 'raw-body';
import { MIB, type OAuthGrantSettings, type TransportSettings } from '../../config/index.js';
import { isJsonObject, type JsonObject } from '../platform/index.js';
import { basicAuthorization } from './credential.js';
import { TransportError } from './host-response.js';
import type { HttpClient } from './http-client.js';
import { SecretMask } from './secret-mask.js';

export interface IssuedToken {
  accessToken: string;
  refreshToken?: string;
  /** Its life, if the provider says. */
  seconds?: number;
}

/** A token endpoint gave no token. The message is safe to show. */
export class TokenRefusal extends Error {
  constructor(
    message: string,
    /** Whether the provider may have issued a token that never arrived. */
    readonly mayHaveIssued = false,
    /** The provider's own `error`. */
    readonly code?: string,
  ) {
    super(message);
  }
}

const GATEWAY_TIMEOUT = 504;

/** Asks an OAuth 2 token endpoint for a token, over the host's transport. `grant` is the form to send. */
export async function requestToken(
  http: HttpClient,
  { tokenUrl, clientId, clientSecret, clientAuth }: OAuthGrantSettings,
  grant: Record<string, string>,
  via: TransportSettings,
  mayLeave?: () => boolean,
): Promise<IssuedToken> {
  const isPosted = clientAuth === 'post' || clientSecret === undefined;
  const form = new URLSearchParams({
    ...grant,
    ...(isPosted && { client_id: clientId, ...(clientSecret && { client_secret: clientSecret }) }),
  });
  const headers = {
    accept: 'application/json',
    'content-type': 'application/x-www-form-urlencoded',
    ...(!isPosted && {
      authorization: basicAuthorization(encodeURIComponent(clientId), encodeURIComponent(clientSecret)),
    }),
  };
  const response = await http
    .send({
      method: 'POST',
      url: new URL(tokenUrl).href,
      headers,
      body: Buffer.from(form.toString()),
      via,
      mayLeave,
    })
    .catch((error: TransportError) => Promise.reject(new TokenRefusal(error.message, error.mayHaveBeenSent)));
  const answer = await readAnswer(response.body).finally(() => response.cancel());

  const { access_token: accessToken, refresh_token: refresh, expires_in: life, error } = answer;
  const isOk = response.status === 200 || response.status === 201;
  if (isOk && typeof accessToken === 'string' && /^[\x21-\x7e]+$/.test(accessToken)) {
    const refreshToken = typeof refresh === 'string' && refresh !== '' ? refresh : undefined;
    return { accessToken, refreshToken, seconds: Number(life) > 0 ? Number(life) : undefined };
  }
  // Only the code is shown, since a description may quote the request.
  if (typeof error === 'string' && /^[\w.:-]{1,64}$/.test(error)) {
    const code = new SecretMask(
      [clientSecret, grant.refresh_token, grant.code].flatMap((secret) => secret ?? []),
    ).mask(error);
    throw new TokenRefusal(`It answered ${response.status} with the error ${code}.`, false, code);
  }
  if (isOk) throw new TokenRefusal('Its answer holds no access token.', true);
  throw new TokenRefusal(`It answered ${response.status}.`, response.status === GATEWAY_TIMEOUT);
}

async function readAnswer(body: AsyncIterable<Buffer>): Promise<JsonObject> {
  try {
    const answer: unknown = JSON.parse(await getRawBody(Readable.from(body), { limit: MIB, encoding: true }));
    return isJsonObject(answer) ? answer : {};
  } catch (error) {
    if (error instanceof TransportError) throw new TokenRefusal(error.message, true);
    return {};
  }
}
