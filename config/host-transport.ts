import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { HostSecrets } from './host-secrets.js';
import { MIB } from './limits.js';
import type { TransportSettings } from './settings.js';

type TlsFiles = Partial<Record<'caFile' | 'certFile' | 'keyFile', string>>;

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
const MAX_FILE_BYTES = 4 * MIB;

export function resolveProxy(
  url: string | undefined,
  loginEnv: string | undefined,
  secrets: HostSecrets,
): TransportSettings['proxy'] {
  if (loginEnv === undefined) return url === undefined ? undefined : { url };
  if (url === undefined)
    throw secrets.wrong('proxyAuthEnv has no use without proxy. Add the address of the proxy.');
  const login = secrets.read('proxyAuthEnv', loginEnv);
  if (!login.includes(':')) {
    secrets.unavailable('proxyAuthEnv names a variable that holds no colon. Set it to user:password.');
    return { url };
  }
  secrets.masked.push(login, login.slice(login.indexOf(':') + 1));
  return { url, login };
}

/** Reads and checks the files at start, since Node would ignore a bad CA and refuse a bad key only on a call. */
export function resolveTls(
  files: TlsFiles,
  directory: string,
  secrets: HostSecrets,
): TransportSettings['tls'] {
  function load(key: keyof TlsFiles, toPem: (bytes: Buffer) => string, expected: string): string | undefined {
    const file = files[key];
    if (file === undefined) return undefined;
    let bytes: Buffer | undefined;
    try {
      const path = resolve(directory, file);
      bytes = statSync(path).size <= MAX_FILE_BYTES ? readFileSync(path) : Buffer.alloc(0);
      return toPem(bytes);
    } catch (error) {
      // The setting may hold a pasted key in place of its path, so it is not repeated.
      const { code } = error as NodeJS.ErrnoException;
      const fault = bytes
        ? `is not ${expected}. Give such a file`
        : `cannot be read (${code}). Check the path`;
      secrets.unavailable(`tls.${key} ${fault}.`);
      return undefined;
    }
  }

  const ca = load('caFile', certificatesIn, 'a certificate in PEM or DER form');
  const cert = load('certFile', certificatesIn, 'a certificate in PEM or DER form');
  const key = load('keyFile', keyIn, 'a private key in PEM form with no passphrase');
  if (!cert || !key) return { ca };
  if (new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) return { ca, cert, key };
  secrets.unavailable('tls.keyFile is not the key of the first certificate in certFile. Give the pair.');
  return { ca };
}

function certificatesIn(bytes: Buffer): string {
  const certificates = bytes.toString().match(PEM_CERTIFICATE) ?? [bytes];
  return certificates.map((certificate) => new X509Certificate(certificate).toString()).join('');
}

function keyIn(bytes: Buffer): string {
  // The empty passphrase keeps OpenSSL from asking for one on the terminal.
  const key = createPrivateKey({ key: new TextDecoder().decode(bytes), passphrase: '' });
  return key.export({ type: 'pkcs8', format: 'pem' }).toString();
}
