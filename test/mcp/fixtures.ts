import { once } from 'node:events';
import { Client, type Transport } from '@modelcontextprotocol/client';
import { type Handler, startHost } from '../support/index.js';

export const HOST_TOKEN = 'host-token-that-no-model-may-see';
export const EXPORT = JSON.stringify(
  Array.from({ length: 3000 }, (_, id) => ({ id, title: `Task "${id}" ✓`, isLate: id % 1000 === 7 })),
);

/** `initialize` with a handshake, and the revision that has none. */
export const ERAS = ['legacy', { pin: '2026-07-28' }] as const;

export type McpClient = Awaited<ReturnType<typeof connect>>;

/** The official client, with results parsed. */
export async function connect(transport: Transport, mode: (typeof ERAS)[number] = 'legacy') {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const errors: Error[] = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(transport);

  async function call(name: string, args: object, options?: Parameters<Client['callTool']>[1]) {
    const { content, isError } = await client.callTool({ name, arguments: { ...args } }, options);
    expect(content).toEqual([{ type: 'text', text: expect.any(String) }]);
    const { text } = content[0] as { text: string };
    return { text, isError, body: JSON.parse(text) };
  }
  const toolNames = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { client, errors, call, toolNames, close: () => client.close() };
}

/** A host with projects, a large export, and routes that misbehave. */
export async function startProjectsHost() {
  const routes: Record<string, Handler> = {
    'POST /projects': ({ body }, response) =>
      response.writeHead(201, { 'content-type': 'application/json' }).end(`${body}`.replace('{', '{\n  ')),
    'GET /projects': () => [],
    'DELETE /projects': (_request, response) => response.writeHead(409).end('in use'),
    'POST /payments': (_request, response) => response.destroy(),
    'GET /export': (_request, response) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(EXPORT),
    // Each of these two ends only when a test opens the gate.
    'GET /archive': async (_request, response) => {
      response.writeHead(200, { 'content-type': 'text/plain', 'content-length': 200_000 });
      response.write('a'.repeat(150_000));
      response.once('close', () => host.closedArchives++);
      await once(host.gate, 'open');
      return response.end('z'.repeat(50_000));
    },
    'POST /reports': () => once(host.gate, 'open').then(() => ({ done: true })),
  };
  const started = await startHost(
    [...Object.keys(routes), 'GET /companies/{companyId}'],
    (request, response) => (routes[`${request.method} ${request.url}`] ?? (() => ({})))(request, response),
  );
  const host = Object.assign(started, {
    gate: new EventTarget(),
    closedArchives: 0,
    openGate: () => host.gate.dispatchEvent(new Event('open')),
    sent: (method: string, url: string) =>
      started.requests.filter((request) => request.method === method && request.url === url),
  });
  return host;
}

export type ProjectsHost = Awaited<ReturnType<typeof startProjectsHost>>;
