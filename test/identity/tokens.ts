import { createPrivateKey, type JsonWebKey } from 'node:crypto';
import { type JWTHeaderParameters, SignJWT } from 'jose';

/** A JWT that lasts ten minutes, signed as the provider that holds `key` would sign it. */
export function signed(key: JsonWebKey, claims: object, header: Partial<JWTHeaderParameters> = {}) {
  return new SignJWT({ exp: Math.floor(Date.now() / 1000) + 600, ...claims })
    .setProtectedHeader({ alg: 'RS256', kid: key.kid as string, ...header })
    .sign(createPrivateKey({ key, format: 'jwk' }));
}
