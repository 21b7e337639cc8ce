import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { eventually, type HatchwayProcess, type Runner, spawnHatchway } from '../support/index.js';
import { create, LIST, refusal, useService } from '../support/service.js';
import {
  CLIENT_ENV,
  credentialsOf,
  type RotatingProvider,
  startRotatingProvider,
} from './rotating-provider.js';

let provider: RotatingProvider;
beforeAll(async () => void (provider = await startRotatingProvider()));
const hosts = () => [{ ...service.host.settings, auth: provider.auth }];
const service = useService(() => ({ hosts: hosts(), env: CLIENT_ENV }));

let others: HatchwayProcess[] = [];
let user: string;
let runner: Runner;
beforeAll(async () => {
  const options = { hosts: hosts(), env: CLIENT_ENV, databaseUrl: service.hatchway.databaseUrl };
  others = await Promise.all([spawnHatchway(options), spawnHatchway(options)]);
}, 180_000);
beforeEach(async () => {
  Object.assign(provider, {
    refreshes: 0,
    reuses: 0,
    rotates: true,
    isDown: false,
    beforeAnswering: undefined,
  });
  user = randomUUID();
  runner = await service.hatchway.admit({ responsibleUserId: user });
  await connect();
  await expire();
});
afterEach(() => expect(provider.reuses).toBe(0));
afterAll(() => Promise.all([provider.close(), ...others.map((other) => other.kill())]));

async function connect() {
  const { url } = (await service.hatchway.admin('POST', `${credentialsOf(user)}/api/authorize`)).body;
  await fetch(provider.consent(url, user));
}
const change = (set: string) =>
  service.hatchway.sql(`UPDATE runner_user_credentials SET ${set} WHERE user_id = $1`, [user]);
const expire = () => change('renew_at = now()');
const status = async () => (await service.hatchway.admin('GET', credentialsOf(user))).body.items[0].status;
const write = (at: { url: string } = service.hatchway) =>
  runner.at(at).call('call_api', create({ name: randomUUID() }));
const senders = () => service.host.requests.map(({ headers }) => provider.personOf(headers.authorization));

function holdRefresh() {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  provider.beforeAnswering = () => released;
  return { release, arrived: () => eventually(() => provider.refreshes > 0) };
}

async function expectConsentNeeded(reason: string) {
  for (const reply of [await write(), await write(others[0])]) {
    expect([refusal(reply), reply.body.detail]).toEqual([
      '403 connection_required',
      expect.stringContaining(reason),
    ]);
  }
  expect([await status(), provider.refreshes, senders()]).toEqual(['needs_consent', 1, []]);
  await connect();
  await write();
  expect([await status(), senders()]).toEqual(['connected', [user]]);
}

test('50 calls on three processes at expiry make one refresh, with no transaction open meanwhile', async () => {
  const processes = [service.hatchway, ...others];
  const held = holdRefresh();
  const calls = Array.from({ length: 50 }, (_, at) => runner.at(processes[at % 3]).call('call_api', LIST));
  await held.arrived();
  // Each process has then taken up the calls that it was sent before.
  await Promise.all(processes.map((at) => runner.at(at).request('GET', '/runner/v1/tools')));
  expect(
    await service.hatchway.sql(
      `SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'`,
    ),
  ).toEqual([]);
  held.release();
  expect((await Promise.all(calls)).map(({ body }) => body.result?.ok)).toEqual(Array(50).fill(true));
  expect([provider.refreshes, senders()]).toEqual([1, Array(50).fill(user)]);

  await expire();
  await write(others[0]);
  expect([provider.refreshes, senders().at(-1)]).toEqual([2, user]);
  const logs = others.map((other) => other.output()).join();
  expect(provider.tokens().filter((token) => logs.includes(token))).toEqual([]);
});

test('a revoked grant needs a new consent, and the provider is not asked again', async () => {
  provider.revoke(user);
  await expectConsentNeeded('no longer honours');
});

test.each<[string, (response: ServerResponse) => unknown]>([
  ['reset', (response) => response.destroy()],
  ['cut off', (response) => response.writeHead(200).end('{"access_token":"acc')],
  ['timed out at a gateway', (response) => response.writeHead(504).end()],
])('a refresh whose answer is %s is not repeated', async (_how, lose) => {
  provider.beforeAnswering = lose;
  await expectConsentNeeded('lost its answer');
});

test('a lost answer does no harm at a provider that has been seen not to rotate', async () => {
  provider.rotates = false;
  await write();
  await expire();
  provider.beforeAnswering = (response) => response.destroy();
  expect(refusal(await write())).toBe('503 host_credential_unavailable');
  provider.beforeAnswering = undefined;
  await write();
  expect(senders()).toEqual([user, user]);
});

test('a provider that is down refuses the call, and the same call id works once it is back', async () => {
  provider.isDown = true;
  expect(refusal(await runner.call('call_api', create(), 'write'))).toBe('503 host_credential_unavailable');
  expect([await status(), senders()]).toEqual(['connected', []]);
  provider.isDown = false;
  await runner.at(others[0]).call('call_api', create(), 'write');
  expect(senders()).toEqual([user]);
});

test('an answer that comes after its refresh was taken for lost still counts', async () => {
  const held = holdRefresh();
  const slow = write(others[0]);
  await held.arrived();
  await change('refresh_until = now()');
  expect(refusal(await write())).toBe('403 connection_required');
  held.release();
  await slow;
  await write();
  expect([provider.refreshes, senders()]).toEqual([1, [user, user]]);
});

test('a credential that is removed during its refresh stays removed', async () => {
  const held = holdRefresh();
  const call = write();
  await held.arrived();
  await service.hatchway.admin('DELETE', `${credentialsOf(user)}/api`);
  held.release();
  expect([refusal(await call), senders()]).toEqual(['403 connection_required', []]);
});

test('a token that the host refuses early is refreshed for the next call', async () => {
  await connect();
  service.host.handler = (_request, response) => response.writeHead(401).end();
  expect((await write()).body.result.guidance).toContain('now renewed');
  await write();
  expect(new Set(service.host.requests.map(({ headers }) => headers.authorization)).size).toBe(2);
});

test('kill -9 during a refresh ends in a refusal, and the refresh token is not used again', async () => {
  const held = holdRefresh();
  const killed = write(others[1]).catch(() => 'cut off');
  await held.arrived();
  const waiting = write();
  await others[1].kill();
  held.release();
  await change('refresh_until = now()');
  expect([await killed, refusal(await waiting)]).toEqual(['cut off', '403 connection_required']);
  await expectConsentNeeded('lost its answer');
});
