import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Axios, type AxiosResponse, type InternalAxiosRequestConfig } from 'axios';
import { SETTINGS, type Settings, type TransportSettings } from '../../config/index.js';
import { exchange, type OutboundRequest } from './exchange.js';
import type { HostResponse } from './host-response.js';
import { SocketPool } from './socket-pool.js';

const DEFAULT_HEADERS = { 'user-agent': 'hatchway', 'accept-encoding': 'gzip, br' };

type Timing = Pick<OutboundRequest, 'stallMs' | 'deadlineMs' | 'overdueMs'>;

export interface HttpRequest extends Omit<OutboundRequest, keyof Timing>, Partial<Timing> {
  /** The host whose proxy, TLS files and time-out apply. */
  via?: TransportSettings;
  /** Withholds the client certificate, for an origin that is not the host's. */
  isAnonymous?: boolean;
}

interface AdapterData {
  pool: SocketPool;
  options: Omit<OutboundRequest, 'method' | 'url' | 'headers'>;
}

/**
 * The one way out. It sends a request once, to the address given: no redirect, no retry, and no proxy but the host's.
 * Axios runs on an adapter of our own, because its stock one rewrites paths, accepts a cut-off gzip
 * stream, and cannot say whether a failed request ever left.
 */
@Injectable()
export class HttpClient implements OnApplicationShutdown {
  private readonly direct = new SocketPool({});
  /** By their settings, so that a host that is configured again keeps its pool. */
  private readonly pools = new Map<string, SocketPool>();
  private readonly axios = new Axios({ adapter: (config) => this.adapt(config) });

  constructor(@Inject(SETTINGS) private readonly settings: Pick<Settings, 'limits'>) {}

  /** Resolves when the headers arrive, whatever the status. Rejects only with a `TransportError`. */
  async send(request: HttpRequest): Promise<HostResponse> {
    const { method, url, headers, body, signal, mayLeave, whenOverdue, via = {}, isAnonymous } = request;
    const { limits } = this.settings;
    const timeoutMs = via.timeoutSeconds && via.timeoutSeconds * 1000;
    // A host that may think for long still gets the usual time to deliver its answer.
    const { stallMs = timeoutMs ?? limits.stallMs, deadlineMs = limits.downloadMs + (timeoutMs ?? 0) } =
      request;
    // `false` keeps axios from calling a request with no body a form.
    const allHeaders = { 'content-type': false, ...DEFAULT_HEADERS, ...headers };
    const data: AdapterData = {
      options: { body, signal, mayLeave, whenOverdue, overdueMs: limits.overdueMs, stallMs, deadlineMs },
      pool: this.poolFor(via, isAnonymous),
    };
    return (await this.axios.request<HostResponse>({ method, url, headers: allHeaders, data })).data;
  }

  onApplicationShutdown(): void {
    for (const pool of [this.direct, ...this.pools.values()]) pool.close();
  }

  private poolFor({ proxy, tls }: TransportSettings, isAnonymous = false): SocketPool {
    if (!proxy && !tls) return this.direct;
    const settings = { proxy, tls: isAnonymous ? { ca: tls?.ca } : tls };
    const key = JSON.stringify(settings);
    if (!this.pools.has(key)) this.pools.set(key, new SocketPool(settings));
    return this.pools.get(key)!;
  }

  private async adapt(config: InternalAxiosRequestConfig): Promise<AxiosResponse<HostResponse>> {
    const { pool, options } = config.data as AdapterData;
    const response = await exchange(pool, {
      method: config.method!.toUpperCase(),
      url: config.url!,
      headers: config.headers.toJSON(true) as Record<string, string>,
      ...options,
    });
    return { data: response, status: response.status, statusText: '', headers: {}, config };
  }
}
