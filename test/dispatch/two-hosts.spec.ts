import { startHatchway, startHost } from '../support/index.js';

const [BEARER, KEY] = ['alpha-bearer-4f7c1d09', 'beta-key-93be20aa'];
const responses = { 200: { description: 'OK' } };
const shared = { '/items': { get: { responses }, post: { responses } } };
let alpha, beta, hatchway, runner;

function answer(request, response) {
  if (request.url === '/latin1') {
    response
      .writeHead(200, { 'content-type': 'text/plain; charset=ISO-8859-1' })
      .end(Buffer.from('café £5', 'latin1'));
  } else if (request.url === '/elsewhere') {
    response.writeHead(307, { location: `${beta.url}/items` }).end();
  } else {
    response.writeHead(204, { 'set-cookie': 'session=1' }).end();
  }
}

beforeAll(async () => {
  alpha = await startHost(
    { ...shared, '/latin1': { get: { responses } }, '/elsewhere': { get: { responses } } },
    answer,
  );
  beta = await startHost({ ...shared, '/only-beta/{id}': { get: { responses } } }, answer);
  hatchway = await startHatchway({
    env: { ALPHA_TOKEN: BEARER, BETA_KEY: KEY },
    hosts: [
      {
        ...alpha.settings,
        name: 'alpha',
        auth: { type: 'bearer', tokenEnv: 'ALPHA_TOKEN' },
        headers: { 'X-Alpha': '1' },
      },
      {
        ...beta.settings,
        name: 'beta',
        auth: { type: 'api-key', in: 'query', name: 'key', valueEnv: 'BETA_KEY' },
      },
    ],
  });
  runner = await hatchway.admit();
});
beforeEach(() => [alpha, beta].forEach(({ requests }) => requests.splice(0)));
afterAll(async () => {
  await hatchway.close();
  await Promise.all([alpha.close(), beta.close()]);
});

it("gives each of a run's hosts its own credential and never the other's, also when calls overlap", async () => {
  const calls = ['alpha', 'beta'].flatMap((host) =>
    [1, 2, 3, 4, 5].flatMap((n) => [
      runner.result('call_api', { host, operationId: 'GET /items' }),
      runner.result('call_api', { host, operationId: 'POST /items', body: { n } }, `${host}-${n}`),
    ]),
  );
  expect((await Promise.all(calls)).filter(({ ok }) => ok)).toHaveLength(20);

  expect(alpha.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual(
    Array(10).fill(['/items', `Bearer ${BEARER}`]),
  );
  expect(beta.requests.map(({ url }) => url)).toEqual(Array(10).fill(`/items?key=${KEY}`));
  const seenBy = ({ requests }) => JSON.stringify(requests.map(({ url, headers }) => [url, headers]));
  for (const foreign of [KEY, runner.token, 'cookie']) expect(seenBy(alpha)).not.toContain(foreign);
  for (const foreign of [BEARER, runner.token, 'cookie', 'authorization', 'x-alpha'])
    expect(seenBy(beta)).not.toContain(foreign);
});

it('needs "host" only for an id that both have', async () => {
  const ambiguous = await runner.call('call_api', { operationId: 'GET /items' });
  expect([ambiguous.status, ambiguous.body.detail]).toEqual([400, expect.stringMatching(/alpha.*beta/)]);
  await runner.result('call_api', {
    operationId: 'GET /only-beta/{id}',
    pathParams: { id: 'a/b' },
    query: { q: "it's [x]" },
  });
  expect(alpha.requests).toEqual([]);
  expect(beta.requests.map(({ url }) => url)).toEqual([`/only-beta/a%2Fb?q=it%27s%20%5Bx%5D&key=${KEY}`]);
});

it('does not carry a credential from one to the other by a redirect', async () => {
  expect(await runner.result('call_api', { operationId: 'GET /elsewhere' })).toMatchObject({
    error: 'api_redirect_not_followed',
  });
  expect(beta.requests).toEqual([]);
});

it("refuses a credential's query name only for the host that has it", async () => {
  const call = (host) => runner.call('call_api', { host, operationId: 'GET /items', query: { key: 'mine' } });
  expect([(await call('alpha')).status, (await call('beta')).status]).toEqual([200, 400]);
  expect(beta.requests).toEqual([]);
});

it('reads a Latin-1 response, and takes an empty 204 as success', async () => {
  expect(await runner.result('call_api', { operationId: 'GET /latin1' })).toMatchObject({
    ok: true,
    data: 'café £5',
  });
  const empty = await runner.result('call_api', { host: 'alpha', operationId: 'POST /items' }, 'empty');
  expect(empty).toMatchObject({ ok: true, status: 204, outcome: 'completed', data: null });
  expect(alpha.requests.at(-1).headers['content-type']).toBeUndefined();
});
