import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createSecureServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { temporaryFolder } from './database.js';

export interface SeenRequest {
  method: string;
  /** Path and query, as sent. */
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** Tells connections apart. */
  remotePort: number;
}

/** What it returns, unless that is `undefined` or the response, is sent as JSON. */
export type Handler = (request: SeenRequest, response: ServerResponse) => unknown;

export type TestHost = Awaited<ReturnType<typeof startHost>>;

/** A real HTTP host. `paths` is the document's, or a list of operation ids. Set `handler` to change its answers. */
export async function startHost(
  paths: object | string[],
  handler: Handler = () => ({ done: true }),
  tls?: ServerOptions,
) {
  const requests: SeenRequest[] = [];
  const listener: RequestListener = async (incoming, response) => {
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const { method, url, headers, socket } = incoming;
    const request = { method: method!, url: url!, headers, body, remotePort: socket.remotePort! };
    requests.push(request);
    const answer = await host.handler(request, response);
    if (answer === undefined || answer === response || response.headersSent || response.destroyed) return;
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
  };
  const server = tls ? createSecureServer(tls, listener) : createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const openapi = join(temporaryFolder(), 'openapi.json');
  const document = {
    openapi: '3.1.0',
    info: { title: 'Test', version: '1' },
    paths: Array.isArray(paths) ? pathsOf(paths) : paths,
  };
  writeFileSync(openapi, JSON.stringify(document));

  const host = {
    url,
    settings: { name: 'api', openapi, baseUrl: url },
    requests,
    handler,
    async close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return host;
}

function pathsOf(operationIds: string[]) {
  const paths: Record<string, Record<string, object>> = {};
  for (const [method, path] of operationIds.map((id) => id.split(' '))) {
    const names = path.match(/(?<=\{)[^}]+/g) ?? [];
    const parameters = names.map((name) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    }));
    (paths[path] ??= {})[method.toLowerCase()] = { parameters, responses: { 200: { description: 'OK' } } };
  }
  return paths;
}
