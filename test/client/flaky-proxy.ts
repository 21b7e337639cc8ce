import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** Does something other than pass one reply on. `forward` sends the request to Hatchway. */
export type Mishap = (response: ServerResponse, forward: () => Promise<Response>) => unknown;

/** Stands between a client and Hatchway. Each request takes the next of `mishaps`, or passes if there is none. */
export async function startFlakyProxy(target: string) {
  const mishaps: Mishap[] = [];
  const bodies: string[] = [];
  const statuses: number[] = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request);
    bodies.push(body);
    const forward = () =>
      fetch(target + url, {
        method,
        headers: { authorization: headers.authorization! },
        body: body || undefined,
      });
    const mishap = mishaps.shift();
    if (mishap) return void mishap(response, forward);
    const reply = await forward();
    statuses.push(reply.status);
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, mishaps, bodies, statuses, close: () => server.close().closeAllConnections() };
}
