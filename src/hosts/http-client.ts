import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Axios, type AxiosResponse, type InternalAxiosRequestConfig } from 'axios';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Connections } from './connections.js';
import { exchange, type OutboundRequest } from './exchange.js';
import type { HostResponse } from './host-response.js';

const DEFAULT_HEADERS = { 'user-agent': 'hatchway', 'accept-encoding': 'gzip, br' };

type Timing = Pick<OutboundRequest, 'stallMs' | 'deadlineMs'>;

/**
 * The one way out. It sends a request once, to the address given: no proxy, no redirect, no retry.
 * Axios runs on an adapter of our own, because its stock one rewrites paths, accepts a cut-off gzip
 * stream, and cannot say whether a failed request ever left.
 */
@Injectable()
export class HttpClient implements OnApplicationShutdown {
  private readonly connections = new Connections();
  private readonly axios = new Axios({ adapter: (config) => this.adapt(config) });

  constructor(@Inject(SETTINGS) private readonly settings: Pick<Settings, 'limits'>) {}

  /** Resolves when the headers arrive, whatever the status. Rejects only with a `TransportError`. */
  async send(request: Omit<OutboundRequest, keyof Timing> & Partial<Timing>): Promise<HostResponse> {
    const { method, url, headers, body, signal, mayLeave } = request;
    const { stallMs = this.settings.limits.stallMs, deadlineMs = this.settings.limits.downloadMs } = request;
    // `false` keeps axios from calling a request with no body a form.
    const allHeaders = { 'content-type': false, ...DEFAULT_HEADERS, ...headers };
    const data = { body, signal, mayLeave, stallMs, deadlineMs };
    return (await this.axios.request<HostResponse>({ method, url, headers: allHeaders, data })).data;
  }

  onApplicationShutdown(): void {
    this.connections.close();
  }

  private async adapt(config: InternalAxiosRequestConfig): Promise<AxiosResponse<HostResponse>> {
    const response = await exchange(this.connections, {
      ...(config.data as Pick<OutboundRequest, 'body' | 'signal' | 'mayLeave'> & Timing),
      method: config.method!.toUpperCase(),
      url: config.url!,
      headers: config.headers.toJSON(true) as Record<string, string>,
    });
    return { data: response, status: response.status, statusText: '', headers: {}, config };
  }
}
