import { type HostResponse, TransportError } from '../hosts/index.js';

const SIGNATURE_NAME = /(sig|signature|token|credential|secret|auth|jwt|hmac|policy)_*$/i;
const SHORTEST_SIGNATURE = 8;

/** The other parameters keep their spelling, which a signature may cover. */
export function withoutParameters(target: URL, names: string[]): URL {
  const url = new URL(target);
  url.search = url.search
    .slice(1)
    .split('&')
    .filter((pair) => !names.some((name) => new URLSearchParams(pair).has(name)))
    .join('&');
  return url;
}

/**
 * The values of a signed address that must not come back in its answer. An error page may quote any of them.
 * A download may rightly hold some, such as its own name, so there only those named like a signature count.
 */
export function signaturesIn({ searchParams }: URL, answer: HostResponse | TransportError): string[] {
  const isDownload = answer instanceof TransportError || answer.status < 400;
  return [...searchParams]
    .filter(
      ([name, value]) => value.length >= SHORTEST_SIGNATURE && (!isDownload || SIGNATURE_NAME.test(name)),
    )
    .map(([, value]) => value);
}
