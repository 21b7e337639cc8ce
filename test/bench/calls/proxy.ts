// The least that a gateway can do: pass bytes through. node proxy.js HOST_URL
import { Agent, createServer, request } from 'node:http';
import { announce } from './announce.js';

const agent = new Agent({ keepAlive: true });

announce(
  createServer((incoming, outgoing) => {
    const { method, headers } = incoming;
    const forwarded = request(`${process.argv[2]}/items`, { method, headers, agent }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  }),
);
