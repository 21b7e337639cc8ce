import { Injectable } from '@nestjs/common';
import { type HostResponse, HttpClient } from '../../hosts/index.js';

export type OpenAiRequest = Parameters<HttpClient['send']>[0];

/** The last step before the network. No setting changes OpenAI's address; a test replaces this provider. */
@Injectable()
export class OpenAiTransport {
  constructor(private readonly http: HttpClient) {}

  send(request: OpenAiRequest): Promise<HostResponse> {
    return this.http.send(request);
  }
}
