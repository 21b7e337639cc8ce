import http from 'node:http';
import https from 'node:https';
import { isIP, isIPv6 } from 'node:net';
import type { Duplex } from 'node:stream';
import { urlToHttpOptions } from 'node:url';
import type { TransportSettings } from '../../config/index.js';
import { TransportError } from './host-response.js';

/** The proxy of a host's settings. */
export class HttpProxy {
  private readonly address: Pick<https.RequestOptions, 'protocol' | 'hostname' | 'port' | 'servername'>;
  private readonly client: typeof http | typeof https;
  private readonly agent: http.Agent;
  private readonly headers: Record<string, string>;

  constructor({ url, login }: NonNullable<TransportSettings['proxy']>, options: https.AgentOptions) {
    const { protocol, hostname, port } = urlToHttpOptions(new URL(url));
    // Node would otherwise check the proxy's certificate against the Host header.
    this.address = { protocol, hostname, port, servername: isIP(hostname!) ? '' : hostname! };
    this.client = protocol === 'https:' ? https : http;
    this.agent = new this.client.Agent(options);
    this.headers = login ? { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` } : {};
  }

  /** A request to the proxy itself. */
  request(options: http.RequestOptions, headers: http.OutgoingHttpHeaders): http.ClientRequest {
    return this.client.request({
      ...options,
      ...this.address,
      headers: { ...headers, ...this.headers },
      agent: this.agent,
    });
  }

  /** Opens a tunnel to `host:port`. Nothing of a host's request has left when this fails. */
  tunnel(authority: string, timeoutMs: number): Promise<Duplex> {
    return new Promise((resolve, reject) => {
      const fail = (cause: string): void =>
        reject(
          new TransportError(
            `The proxy ${cause}. An admin must check the host's proxy and proxyAuthEnv.`,
            false,
          ),
        );
      const asking = this.request({ method: 'CONNECT', path: authority }, { host: authority });
      // The request that waits for this tunnel gives up first, and reports the silence.
      const timer = setTimeout(() => asking.destroy(), timeoutMs).unref();
      asking
        .on('close', () => clearTimeout(timer))
        .on('connect', ({ statusCode = 0 }, socket) => {
          if (statusCode >= 200 && statusCode < 300) return resolve(socket);
          socket.destroy();
          fail(`refused a tunnel to the host with ${statusCode}`);
        })
        .on('error', ({ code }: NodeJS.ErrnoException) => fail(`could not be reached (${code})`))
        .end();
    });
  }

  close(): void {
    this.agent.destroy();
  }
}

/** Speaks TLS with the host inside a tunnel, so that the proxy sees nothing of a request. */
export class TunnelAgent extends https.Agent {
  constructor(
    private readonly proxy: HttpProxy,
    options: https.AgentOptions,
  ) {
    super(options);
  }

  override createConnection(
    options: https.RequestOptions & { tunnelMs: number },
    done: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    const { host, port, tunnelMs } = options;
    this.proxy
      .tunnel(`${isIPv6(host!) ? `[${host}]` : host}:${port}`, tunnelMs)
      .then((socket) => super.createConnection({ ...options, socket } as https.RequestOptions)!)
      .then(
        (socket) => done(null, socket),
        (error: Error) => (done as (error: Error) => void)(error),
      );
  }
}
