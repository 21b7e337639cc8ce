import { createCipheriv, createDecipheriv, type KeyObject, randomBytes } from 'node:crypto';

// A sealed value is a format byte, a nonce, the ciphertext and a tag.
const FORMAT = 1;
const NONCE_BYTES = 12;
const HEADER_BYTES = 1 + NONCE_BYTES;
const TAG_BYTES = 16;
const NONCES_PER_DRAW = 256;

let unusedNonces = Buffer.alloc(0);

/** A draw of random bytes costs as much as sealing a kilobyte, whatever its size. */
function nextNonce(): Buffer {
  if (unusedNonces.length === 0) unusedNonces = randomBytes(NONCES_PER_DRAW * NONCE_BYTES);
  const nonce = unusedNonces.subarray(0, NONCE_BYTES);
  unusedNonces = unusedNonces.subarray(NONCE_BYTES);
  return nonce;
}

/** AES-256-GCM. The value opens only with the same `context`, so it cannot be moved to another row. */
export function encrypt(key: KeyObject, plain: Buffer, context: string): Buffer {
  const nonce = nextNonce();
  const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(context));
  return Buffer.concat([Buffer.of(FORMAT), nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** Throws for a wrong key or context, or for changed bytes. */
export function decrypt(key: KeyObject, sealed: Buffer, context: string): Buffer {
  if (sealed[0] !== FORMAT) throw new Error('The sealed value has an unknown format');
  const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(1, HEADER_BYTES), {
    authTagLength: TAG_BYTES,
  })
    .setAAD(Buffer.from(context))
    .setAuthTag(sealed.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(sealed.subarray(HEADER_BYTES, -TAG_BYTES)), decipher.final()]);
}
