import http from 'node:http';
import https from 'node:https';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { KIB, type TransportSettings } from '../../config/index.js';
import { HttpProxy, TunnelAgent } from './proxy.js';

export const MAX_HEADER_BYTES = 256 * KIB;

const AGENT_OPTIONS = {
  // A host may close an idle connection just as it is reused, which would make a healthy write unknown.
  // Common servers wait two seconds or more, so ours are retired first.
  keepAlive: true,
  timeout: 1000,
  // Node would give up on each address of a dual-stack host after 250 ms. This outlasts two lost packets.
  autoSelectFamilyAttemptTimeout: 4000,
};

/** Keep-alive sockets that share one proxy and one set of TLS files. */
export class SocketPool {
  private readonly plain = new http.Agent(AGENT_OPTIONS);
  private readonly secure: https.Agent;
  private readonly proxy?: HttpProxy;

  constructor({ proxy, tls }: TransportSettings) {
    const options = { ...AGENT_OPTIONS, ...(tls && { secureContext: contextOf(tls) }) };
    this.proxy =
      proxy &&
      new HttpProxy(proxy, { ...AGENT_OPTIONS, ...(tls && { secureContext: contextOf({ ca: tls.ca }) }) });
    this.secure = this.proxy ? new TunnelAgent(this.proxy, options) : new https.Agent(options);
  }

  /** The path and query go out exactly as `url` has them. `tunnelMs` bounds the wait for a proxy's tunnel. */
  request(
    method: string,
    url: string,
    headers: http.OutgoingHttpHeaders,
    tunnelMs: number,
  ): http.ClientRequest {
    const [, authority, target] = /^(https?:\/\/[^/?#]+)([^#]*)/i.exec(url) ?? [];
    const origin = new URL(authority ?? '');
    const { protocol, hostname, port } = urlToHttpOptions(origin);
    const path = target!.startsWith('/') ? target : `/${target}`;
    const options = { method, hostname, port, path, headers, maxHeaderSize: MAX_HEADER_BYTES, tunnelMs };
    if (protocol === 'https:') return https.request({ agent: this.secure, ...options });
    if (!this.proxy) return http.request({ agent: this.plain, ...options });
    return this.proxy.request({ ...options, path: origin.origin + path }, { host: origin.host, ...headers });
  }

  close(): void {
    this.plain.destroy();
    this.secure.destroy();
    this.proxy?.close();
  }
}

/** A private CA is trusted besides the public ones, which a token endpoint or a redirect's target may need. */
function contextOf({ ca, cert, key }: NonNullable<TransportSettings['tls']>): SecureContext {
  return createSecureContext({ ca: ca && [...rootCertificates, ca], cert, key });
}
