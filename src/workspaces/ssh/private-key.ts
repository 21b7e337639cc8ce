import { createPrivateKey, type KeyObject } from 'node:crypto';
import { invalidWorkspace } from '../binding-fields.js';

const PKCS8 = /^-----BEGIN (ENCRYPTED )?PRIVATE KEY-----$/m;

/** The text of a private key file, in a form that `ssh2` reads. */
export async function readPrivateKey(given: string, passphrase?: string): Promise<string> {
  const text = `${given.trim().replaceAll('\r\n', '\n')}\n`;
  const privateKey = PKCS8.test(text) ? convert(openPkcs8(text, passphrase)) : text;
  const { default: ssh2 } = await import('ssh2');
  const key = ssh2.utils.parseKey(privateKey, passphrase);
  if ('isPrivateKey' in key && key.isPrivateKey()) return privateKey;
  throw unusableKey();
}

function unusableKey(): Error {
  return invalidWorkspace(
    '"privateKey" must be the whole text of an OpenSSH, PEM or PKCS#8 private key file (RSA, Ed25519, ' +
      'or ECDSA on a NIST curve), with its "passphrase" if it is encrypted.',
  );
}

function openPkcs8(text: string, passphrase = ''): KeyObject {
  try {
    return createPrivateKey({ key: text, passphrase });
  } catch {
    throw unusableKey();
  }
}

/** OpenSSH signs in with PKCS#8 keys, and some clouds hand them out, but `ssh2` does not read them. */
function convert(key: KeyObject): string {
  switch (key.asymmetricKeyType) {
    case 'rsa':
      return key.export({ type: 'pkcs1', format: 'pem' }).toString();
    case 'ec':
      return key.export({ type: 'sec1', format: 'pem' }).toString();
    case 'ed25519':
      return toOpenSshFile(key);
    default:
      throw unusableKey();
  }
}

/** Ed25519 has no older PEM form, so this writes the unencrypted layout of OpenSSH's PROTOCOL.key. */
function toOpenSshFile(key: KeyObject): string {
  const { x, d } = key.export({ format: 'jwk' });
  const [point, seed] = [Buffer.from(x!, 'base64url'), Buffer.from(d!, 'base64url')];
  const publicKey = strings('ssh-ed25519', point);
  const checkNumbers = Buffer.alloc(8);
  const secrets = Buffer.concat([checkNumbers, publicKey, strings(Buffer.concat([seed, point]), '')]);
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7].slice(0, (8 - (secrets.length % 8)) % 8));
  const file = Buffer.concat([
    Buffer.from('openssh-key-v1\0'),
    strings('none', 'none', ''),
    uint32(1),
    strings(publicKey, Buffer.concat([secrets, padding])),
  ]);
  return `-----BEGIN OPENSSH PRIVATE KEY-----\n${file.toString('base64')}\n-----END OPENSSH PRIVATE KEY-----\n`;
}

/** Each value after its length, as SSH encodes a string. */
function strings(...values: (string | Buffer)[]): Buffer {
  return Buffer.concat(values.flatMap((value) => [uint32(Buffer.byteLength(value)), Buffer.from(value)]));
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
