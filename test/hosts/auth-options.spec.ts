import { Command } from 'commander';
import { resolveCatalogSettings } from '../../config/index.js';
import { addHostOptions, requireSettings } from '../../src/cli/host-options.js';
import { bearer } from '../../src/hosts/index.js';
import { startHost, type TestHost } from '../support/index.js';
import { LIST, refusal, useService } from '../support/service.js';

const env = { TOKEN: 'Bearer first-Zk81', KEY: 'second-Pq47', TENANT: 'third-Vb92', ID: 'client 1' };
const key = (place: string, name: string) => ({ type: 'api-key', in: place, name, valueEnv: 'KEY' });

let issuer: TestHost;
beforeAll(async () => (issuer = await startHost([])));
afterAll(() => issuer.close());

const service = useService((host) => {
  const oauth = {
    type: 'oauth2-client-credentials',
    tokenUrl: issuer.url,
    clientIdEnv: 'ID',
    clientSecretEnv: 'KEY',
  };
  const hosts = {
    several: {
      auth: [{ type: 'bearer', tokenEnv: 'TOKEN' }, key('header', 'X-App-Key'), key('query', 'app')],
    },
    schemed: { auth: { type: 'bearer', tokenEnv: 'KEY', scheme: 'Token' } },
    filled: { headers: { 'X-Tenant': 'id=${TENANT};${TENANT}', 'X-Other': '${NO_SUCH}' } },
    posting: { auth: { ...oauth, clientAuth: 'post', params: { audience: 'https://api.example.net' } } },
    refused: { auth: oauth },
  };
  return { env, hosts: Object.entries(hosts).map(([name, own]) => ({ ...host.settings, ...own, name })) };
});
const call = async (host: string, more = {}) =>
  (await service.hatchway.admit()).call('call_api', { ...LIST, host, ...more });

it('sends and masks every credential of a list, and lets the agent set none of them', async () => {
  service.host.handler = () => ['first-Zk81', env.KEY];
  expect((await call('several')).body.result.data).toEqual(['[redacted]', '[redacted]']);
  expect(refusal(await call('several', { query: { app: 'mine' } }))).toBe('400 invalid_arguments');
  expect(service.host.requests).toMatchObject([
    { url: `/items?app=${env.KEY}`, headers: { authorization: 'Bearer first-Zk81', 'x-app-key': env.KEY } },
  ]);
});

it('puts the configured scheme before a token', async () => {
  await call('schemed');
  expect(service.host.requests[0].headers.authorization).toBe(`Token ${env.KEY}`);
});

it.each([
  ['bearer  abcd', undefined, 'Bearer abcd'],
  ['Authorization: Bearer abcd', undefined, 'Bearer abcd'],
  ['token abcd', undefined, 'token abcd'],
  ['Bearer abcd', 'Token', 'Token abcd'],
  ['geniekey abcd', 'GenieKey', 'GenieKey abcd'],
  ['abcd', '', 'abcd'],
])('the token %j with the scheme %j goes as %j', (token, scheme, authorization) => {
  expect(bearer(token, scheme)).toEqual({ headers: { authorization }, secrets: ['abcd'] });
});

it('fills ${NAME} in a header and masks its value, and warns of a variable that is not set', async () => {
  service.host.handler = ({ headers }) => [headers['x-tenant']];
  expect((await call('filled')).body.result.data).toEqual(['id=[redacted];[redacted]']);
  expect(service.host.requests[0].headers).toMatchObject({
    'x-tenant': `id=${env.TENANT};${env.TENANT}`,
    'x-other': '${NO_SUCH}',
  });
  expect(service.hatchway.settings.warnings).toEqual([expect.stringMatching(/X-Other holds \$\{NO_SUCH\}/)]);
});

it("posts an OAuth client's secret with its params, and says to repeat once after a 401", async () => {
  issuer.handler = () => ({ access_token: 'issued-1' });
  service.host.handler = (_request, response) => response.writeHead(401).end();
  expect((await call('posting')).body.result.guidance).toMatch(/once more/);
  expect((await call('schemed')).body.result.guidance).toMatch(/will not help/);
  const [{ headers, body }] = issuer.requests;
  expect(headers.authorization).toBeUndefined();
  expect(Object.fromEntries(new URLSearchParams(`${body}`))).toEqual({
    grant_type: 'client_credentials',
    audience: 'https://api.example.net',
    client_id: env.ID,
    client_secret: env.KEY,
  });
});

it.each([401, 200])(
  "reports the provider's error code from a %i, and not its description",
  async (status) => {
    const answer = { error: 'invalid_client', error_description: `${env.KEY} is wrong` };
    issuer.handler = (_request, response) => response.writeHead(status).end(JSON.stringify(answer));
    const { body, text } = await call('refused');
    expect(body.detail).toContain('invalid_client');
    expect(text).not.toContain('is wrong');
    expect(service.host.requests).toEqual([]);
  },
);

describe('flags', () => {
  const hostOf = (...flags: string[]) => {
    const options = addHostOptions(new Command()).parse(flags, { from: 'user' }).opts();
    return resolveCatalogSettings(requireSettings(options), env).hosts[0];
  };

  it('describe the host of --openapi', () => {
    const host = hostOf(
      ...'--openapi a.json --token-env KEY --token-scheme Token --proxy http://127.0.0.1:1 --ca-file none'.split(
        ' ',
      ),
      ...['--header', 'X-Tenant: ${TENANT}', '--header', 'X-Time:12:30'],
      ...['--follow-redirects', 'https://a.example.net, https://*.example.org', '--follow-redirects'],
    );
    expect(host).toMatchObject({
      auth: { token: env.KEY, scheme: 'Token' },
      proxy: { url: 'http://127.0.0.1:1' },
      headers: { 'x-tenant': env.TENANT, 'x-time': '12:30' },
      followRedirects: ['https://a.example.net', 'https://*.example.org', 'self'],
      incomplete: expect.stringContaining('tls.caFile cannot be read'),
    });
  });

  it.each([
    ['--proxy http://127.0.0.1:1', /--proxy describes the host of --openapi/],
    ['--openapi a.json --token-scheme Token', /Add --token-env/],
    ['--openapi a.json --header hunter2', /^--header needs a name and a value, such as [^2]*$/],
    ['--openapi a.json --header a:1 --header A:2', /names A twice/],
  ])('%s is refused', (flags, message) => {
    expect(() => hostOf(...flags.split(' '))).toThrow(message);
  });
});
