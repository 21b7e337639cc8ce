import { KIB } from '../../config/index.js';
import { TransportError } from './host-response.js';
import { MAX_HEADER_BYTES } from './socket-pool.js';

const UNTRUSTED =
  /SELF_SIGNED|UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|CERT_UNTRUSTED|CERT_SIGNATURE_FAILURE|INVALID_CA/;
// In TLS 1.3 these alerts come after the first bytes have left, but from a host that has not read them.
const CLIENT_REFUSED = /ALERT_(CERTIFICATE_\w+|BAD_CERTIFICATE|UNSUPPORTED_CERTIFICATE|UNKNOWN_CA)$/;

/** Says what went wrong with a connection and, where a setting mends it, which one. */
export function explainFailure(error: unknown, hasBegun: boolean): TransportError {
  if (error instanceof TransportError) return error;
  const code = codeOf(error);
  const fault = tlsFault(code, hasBegun);
  if (fault) return new TransportError(fault, false, true);
  if (code === 'HPE_HEADER_OVERFLOW') {
    return new TransportError(
      `The headers of the host's answer are over ${MAX_HEADER_BYTES / KIB} KiB.`,
      true,
    );
  }
  const cause = hasBegun ? 'The answer of the host broke off' : 'The host could not be reached';
  return new TransportError(`${cause} (${code}).`, hasBegun);
}

export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException | undefined)?.code ?? 'closed';
}

function tlsFault(code: string, hasBegun: boolean): string | undefined {
  if (CLIENT_REFUSED.test(code) || (!hasBegun && code.endsWith('ALERT_HANDSHAKE_FAILURE'))) {
    return `The host refused the TLS handshake (${code}). An admin must give a client certificate that it accepts, in tls.certFile and tls.keyFile.`;
  }
  if (hasBegun) return undefined;
  if (UNTRUSTED.test(code)) {
    return `The host's certificate is not trusted (${code}). An admin must name its CA in the host's tls.caFile, or with --ca-file.`;
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `The host's certificate is for another name (${code}). An admin must use that name in the host's baseUrl.`;
  }
  if (code === 'CERT_HAS_EXPIRED')
    return `The host's certificate has expired (${code}). Its owner must renew it.`;
  return undefined;
}
