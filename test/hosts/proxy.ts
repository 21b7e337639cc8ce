import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { type AddressInfo, connect, type Socket } from 'node:net';

export type TestProxy = Awaited<ReturnType<typeof startProxy>>;

/** A real forward proxy to loopback. `onTunnel` may delay a tunnel, or give a status with which to refuse it. */
export async function startProxy(tls?: https.ServerOptions) {
  const sockets: Socket[] = [];
  const server = tls ? https.createServer(tls) : http.createServer();
  const note = ({ method, url, headers }: http.IncomingMessage) =>
    proxy.seen.push({ line: `${method} ${url}`, login: headers['proxy-authorization'] });
  server.on('connection', (socket: Socket) => sockets.push(socket.on('error', () => {})));
  server.on('request', (incoming, response) => {
    note(incoming);
    const { 'proxy-authorization': _login, ...headers } = incoming.headers;
    const forwarded = http.request(
      incoming.url!,
      { method: incoming.method, headers, agent: false },
      (answer) => answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(forwarded.on('error', () => response.destroy()));
  });
  server.on('connect', async (incoming, client) => {
    note(incoming);
    const refusal = await proxy.onTunnel();
    if (refusal) return client.end(`HTTP/1.1 ${refusal} No\r\n\r\n`);
    const upstream = connect(Number(incoming.url!.split(':').at(-1)), '127.0.0.1');
    sockets.push(upstream.on('error', () => client.destroy()));
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    return client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    seen: [] as { line: string; login?: string }[],
    onTunnel: (): unknown => undefined,
    /** Ends the open tunnels, so that the next request needs a new one. */
    reset() {
      for (const socket of sockets.splice(0)) socket.destroy();
      proxy.seen.length = 0;
      proxy.onTunnel = () => undefined;
    },
    close() {
      proxy.reset();
      server.close();
    },
  };
  return proxy;
}
