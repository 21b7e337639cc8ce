import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { getDataSourceToken } from '@nestjs/typeorm';
import { DATA_SOURCE } from '../../config/index.js';
import {
  createDatabase,
  eventually,
  type Hatchway,
  startHatchway,
  startHost,
  type TestHost,
} from '../support/index.js';
import { create, forget, holdAnswers, LIST, OPERATIONS, refusal } from '../support/service.js';

/** A TCP relay to PostgreSQL that a test can cut. */
async function startRelay(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  let isUp = true;
  const server = createServer((client) => {
    if (!isUp) return client.resetAndDestroy();
    const database = connect(port, '127.0.0.1');
    for (const socket of [client, database]) sockets.add(socket.on('error', () => undefined));
    client.pipe(database).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.port = String((server.address() as AddressInfo).port);
  const cut = () => {
    isUp = false;
    for (const socket of sockets) socket.destroy();
  };
  return { url: url.href, cut, mend: () => (isUp = true), close: () => (cut(), server.close()) };
}

let host: TestHost;
let relay: Awaited<ReturnType<typeof startRelay>>;
let hatchway: Hatchway;
beforeAll(async () => {
  host = await startHost(OPERATIONS);
  relay = await startRelay(await createDatabase());
  hatchway = await startHatchway({
    hosts: [host.settings],
    databaseUrl: relay.url,
    limits: { leaseMs: 3000 },
  });
});
beforeEach(() => forget(host));
afterEach(() => relay.mend());
afterAll(async () => {
  await Promise.all([hatchway.close(), host.close()]);
  relay.close();
});

test('with the database down, everything gets 503 and nothing is sent, until it is back', async () => {
  const runner = await hatchway.admit();
  relay.cut();
  const replies = [
    await runner.call('call_api', create(), 'id'),
    await runner.call('call_api', LIST),
    await runner.call('search_api', { query: 'items' }),
    await runner.request('GET', '/runner/v1/tools'),
    await hatchway.admin('GET', '/admin/v1/runs'),
    await hatchway.admin('POST', '/admin/v1/runs', runner.binding),
    await hatchway.admin('GET', '/readyz'),
  ];
  for (const reply of replies) {
    expect([refusal(reply), reply.body.outcome]).toEqual(['503 database_unavailable', undefined]);
    expect(reply.body.detail).toContain('same call id');
  }
  expect((await hatchway.admin('GET', '/healthz')).status).toBe(200);
  expect(host.requests).toEqual([]);

  relay.mend();
  expect((await hatchway.admin('GET', '/readyz')).status).toBe(200);
  expect((await runner.call('call_api', create(), 'id')).body).toMatchObject({
    replayed: false,
    result: { ok: true },
  });
});

test('a result that cannot be recorded still reaches its caller, and is recorded later', async () => {
  const runner = await hatchway.admit();
  const answers = holdAnswers(host);
  const call = runner.result('call_api', create(), 'id');
  await answers.arrived();
  relay.cut();
  answers.release();
  const { recorded, ...result } = await call;
  expect([recorded, result.data]).toEqual([false, { done: true }]);

  relay.mend();
  await eventually(
    async () => (await runner.request('GET', '/runner/v1/calls/id')).body.outcome === 'completed',
  );
  expect(await runner.result('call_api', create(), 'id')).toEqual(result);
  expect(host.requests).toHaveLength(1);
});

test('a connection that the database ends just as it is handed out does not end the process', async () => {
  const { master: pool } = hatchway.app.get(getDataSourceToken(DATA_SOURCE)).driver;
  const client = await pool.connect();
  const ended = new Promise((resolve) => client.once('end', resolve));
  await hatchway.sql('SELECT pg_terminate_backend($1)', [client.processID]);
  await ended;
  client.release(true);
  expect((await hatchway.admin('GET', '/readyz')).status).toBe(200);
});
