import { getDataSourceToken } from '@nestjs/typeorm';
import { DATA_SOURCE } from '../../config/index.js';
import { type DatabaseLink, startDatabaseLink } from '../support/database-link.js';
import {
  createDatabase,
  eventually,
  type Hatchway,
  startHatchway,
  startHost,
  type TestHost,
} from '../support/index.js';
import { create, forget, holdAnswers, LIST, OPERATIONS, refusal } from '../support/service.js';

let host: TestHost;
let link: DatabaseLink;
let hatchway: Hatchway;
beforeAll(async () => {
  host = await startHost(OPERATIONS);
  link = await startDatabaseLink(await createDatabase());
  hatchway = await startHatchway({
    hosts: [host.settings],
    databaseUrl: link.url,
    limits: { leaseMs: 3000 },
  });
});
beforeEach(() => forget(host));
afterEach(() => link.mend());
afterAll(async () => {
  await Promise.all([hatchway.close(), host.close()]);
  link.close();
});

test('with the database down, everything gets 503 and nothing is sent, until it is back', async () => {
  const runner = await hatchway.admit();
  link.cut();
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

  link.mend();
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
  link.cut();
  answers.release();
  const { recorded, ...result } = await call;
  expect([recorded, result.data]).toEqual([false, { done: true }]);

  link.mend();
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
