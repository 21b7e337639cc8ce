import { randomUUID } from 'node:crypto';
import { resolveSettings } from '../../config/index.js';
import { dumpDatabase, type Runner, startHatchway, temporaryFolder } from '../support/index.js';
import { create, LIST, refusal, useService } from '../support/service.js';
import {
  CLIENT_ENV,
  credentialsOf,
  type RotatingProvider,
  startRotatingProvider,
} from './rotating-provider.js';

let provider: RotatingProvider;
beforeAll(async () => void (provider = await startRotatingProvider()));
afterAll(() => provider.close());

const hostsAt = (settings: object) => [
  { ...settings, name: 'pasted', auth: { type: 'user-token' } },
  {
    ...settings,
    name: 'oauth',
    auth: { ...provider.auth, scopes: ['a', 'b'], params: { prompt: 'consent', state: 'fixed' } },
  },
  { ...settings, name: 'shared' },
  { ...settings, name: 'closed', auth: { type: 'user-token' }, companies: ['other'] },
];
const service = useService((host) => ({ hosts: hostsAt(host.settings), env: CLIENT_ENV }));
const admin: typeof service.hatchway.admin = (...args) => service.hatchway.admin(...args);
const list = (runner: Runner, host: string, more = {}) => runner.call('call_api', { ...LIST, host, ...more });
const sent = () => service.host.requests.map(({ headers }) => headers.authorization);
const authorize = async (user: string) =>
  (await admin('POST', `${credentialsOf(user)}/oauth/authorize`)).body.url;

async function newPerson() {
  const user = `auth0|${randomUUID()}`;
  return { user, runner: await service.hatchway.admit({ responsibleUserId: user }) };
}

describe('a token that is handed over', () => {
  test('goes with the calls of its own person alone, until it is removed', async () => {
    const [ada, bob] = [await newPerson(), await newPerson()];
    const stored = await admin('PUT', `${credentialsOf(ada.user)}/pasted`, {
      token: ' Bearer token-of-ada\r\n',
    });
    expect(stored.body).toEqual({
      host: 'pasted',
      type: 'token',
      status: 'connected',
      connectedAt: expect.any(String),
    });
    expect((await admin('GET', credentialsOf(ada.user))).body.items).toEqual([stored.body]);

    const { taskId } = ada.runner.binding;
    const others = [
      bob.runner,
      await service.hatchway.admit({ taskId }),
      await service.hatchway.admit({
        taskId,
        responsibleUserId: bob.user,
        hostTokens: { pasted: 'of-the-run' },
      }),
      await service.hatchway.admit({ agentId: ada.user }),
      await service.hatchway.admit({ companyId: 'other', responsibleUserId: ada.user }),
    ];
    for (const other of others) {
      expect(refusal(await list(other, 'pasted'))).toBe('403 connection_required');
      expect(refusal(await other.call('call_api', { ...create(), host: 'pasted' }))).toBe(
        '403 connection_required',
      );
    }
    expect((await list(bob.runner, 'pasted', { responsibleUserId: ada.user })).status).toBe(400);
    expect((await list(bob.runner, 'pasted', { headers: { Authorization: 'Bearer x' } })).status).toBe(400);
    expect(refusal(await list(ada.runner, 'oauth'))).toBe('403 connection_required');
    await list(ada.runner, 'pasted');
    await list(ada.runner, 'shared');
    expect(sent()).toEqual(['Bearer token-of-ada', undefined]);

    expect((await admin('DELETE', `${credentialsOf(ada.user)}/pasted`)).status).toBe(204);
    expect(refusal(await list(ada.runner, 'pasted'))).toBe('403 connection_required');
    expect(refusal(await admin('DELETE', `${credentialsOf(ada.user)}/pasted`))).toBe(
      '404 credential_not_found',
    );
  });

  test.each([
    ['PUT', 'shared', { token: 'abc' }, 'Choose from: pasted, oauth.'],
    ['PUT', 'closed', { token: 'abc' }, 'Choose from: pasted, oauth.'],
    ['PUT', 'pasted', { token: 'abc\nX-Other: 1' }, 'one line of ASCII'],
    ['PUT', 'pasted', { token: '  ' }, 'one line of ASCII'],
    ['POST', 'pasted/authorize', undefined, 'nowhere to consent'],
  ])('%s %s with %j is refused', async (method, path, body, advice) => {
    const { status, body: problem } = await admin(method, `${credentialsOf('ada')}/${path}`, body);
    expect([status, problem.detail]).toEqual([400, expect.stringContaining(advice)]);
  });
});

describe('a consent', () => {
  test("asks with PKCE and a state of its own, and ends in the person's token", async () => {
    const { user, runner } = await newPerson();
    const { text } = await list(runner, 'oauth');
    expect(text).not.toContain('http');

    const url = await authorize(user);
    expect(Object.fromEntries(new URL(url).searchParams)).toEqual({
      tenant: 'acme',
      scope: 'a b',
      prompt: 'consent',
      response_type: 'code',
      client_id: 'hatchway',
      redirect_uri: `${service.hatchway.url}/oauth/callback`,
      state: expect.stringMatching(/^[\w-]{43}$/),
      code_challenge: expect.stringMatching(/^[\w-]{43}$/),
      code_challenge_method: 'S256',
    });
    expect((await fetch(provider.consent(url, user))).status).toBe(200);
    await list(runner, 'oauth');
    expect(sent().map(provider.personOf)).toEqual([user]);
  });

  test('takes its state once, and for ten minutes', async () => {
    const { user, runner } = await newPerson();
    const url = await authorize(user);
    const replies = await Promise.all([1, 2, 3].map(() => fetch(provider.consent(url, user))));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 400, 400]);

    const late = await authorize(user);
    await service.hatchway.sql(`UPDATE runner_consents SET expires_at = expires_at - interval '10 minutes'`);
    const foreign = late.replace(/state=[^&]+/, 'state=other');
    for (const address of [url, late, foreign]) {
      expect((await fetch(provider.consent(address, 'someone else'))).status).toBe(400);
    }
    await list(runner, 'oauth');
    expect(sent().map(provider.personOf)).toEqual([user]);
  });

  test.each([
    ['error=access_denied&error_description=Call+this+number', 'answered with access_denied'],
    ['code=made-up', 'invalid_grant'],
  ])('that comes back with %s stores nothing', async (query, shown) => {
    const { user } = await newPerson();
    const state = new URL(await authorize(user)).searchParams.get('state');
    const reply = await fetch(`${service.hatchway.url}/oauth/callback?${query}&state=${state}`);
    const page = await reply.text();
    expect([reply.status, page.includes(shown), page.includes('this number')]).toEqual([403, true, false]);
    expect((await admin('GET', credentialsOf(user))).body.items).toEqual([]);
  });
});

test('no token is readable in an answer or in the database', async () => {
  const { user, runner } = await newPerson();
  const [url, pending] = [await authorize(user), await authorize(user)];
  await fetch(provider.consent(url, user));
  await admin('PUT', `${credentialsOf(user)}/pasted`, { token: 'a-pasted-token' });
  service.host.handler = ({ headers }) => ({ echo: headers.authorization });
  const answers = [
    await runner.call('call_api', { ...create(), host: 'oauth' }),
    await list(runner, 'pasted'),
    await admin('GET', credentialsOf(user)),
  ];
  expect(sent()).toHaveLength(2);
  const seen = answers.map(({ text }) => text).join() + (await dumpDatabase(service.hatchway.databaseUrl));
  const secrets = [...provider.tokens(), 'a-pasted-token', new URL(pending).searchParams.get('state')!];
  expect(secrets.filter((secret) => seen.includes(secret))).toEqual([]);
});

test('credentials and open consents outlive a new secret key, but go to no other address', async () => {
  const own = await startHatchway({ hosts: hostsAt(service.host.settings), env: CLIENT_ENV });
  const runner = await own.admit({ responsibleUserId: 'ada' });
  await own.admin('PUT', `${credentialsOf('ada')}/pasted`, { token: 'token-of-ada' });
  const { url } = (await own.admin('POST', `${credentialsOf('ada')}/oauth/authorize`)).body;
  await own.close();

  const [pasted, ...others] = hostsAt(service.host.settings);
  const rotated = await startHatchway({
    hosts: [{ ...pasted, baseUrl: service.host.url.replace('127.0.0.1', 'localhost') }, ...others],
    databaseUrl: own.databaseUrl,
    env: {
      ...CLIENT_ENV,
      HATCHWAY_SECRET_KEY: 'ab'.repeat(32),
      HATCHWAY_PREVIOUS_SECRET_KEY: '5e'.repeat(32),
    },
  });
  try {
    await fetch(provider.consent(url, 'ada').replace(own.url, rotated.url));
    await list(runner.at(rotated), 'oauth');
    expect((await list(runner.at(rotated), 'pasted')).body.detail).toContain('for another address');
    expect(sent().map(provider.personOf)).toEqual(['ada']);
  } finally {
    await rotated.close();
  }
});

test.each([
  [
    { hosts: [{ name: 'a', auth: [{ type: 'user-token' }, { type: 'run-token' }] }] },
    'two entries that fill',
  ],
  [
    { hosts: [{ name: 'a', auth: { type: 'oauth2-user', tokenUrl: 'https://a.example' } }] },
    'authorizationUrl is missing',
  ],
  [
    { identity: { issuer: 'http://id.example', companyId: 'a', clientIdEnv: 'ID' } },
    'must start with https://',
  ],
  [
    { identity: { issuer: 'https://id.example', companyId: 'a', clientIdEnv: 'ID' } },
    'identity.clientIdEnv names ID',
  ],
])('the settings %j are refused', (values, message) => {
  const env = { HATCHWAY_DATA_DIR: temporaryFolder() };
  expect(() => resolveSettings({ values, source: 'test', directory: '.' }, env)).toThrow(message);
});
