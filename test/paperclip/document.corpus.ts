import { Catalog } from '../../src/catalog/index.js';
import {
  ADMIN_TOKEN,
  adminOf,
  createDatabase,
  startCli,
  startHatchway,
  startHost,
  temporaryFolder,
} from '../support/index.js';

const openapi = '../shared/data/openapi/paperclip.json';

test("Paperclip's document loads whole", async () => {
  const hatchway = await startHatchway({ hosts: [{ name: 'api', openapi, baseUrl: 'http://127.0.0.1:1' }] });
  expect(hatchway.app.get(Catalog).operationsOf('api')).toHaveLength(838);
  await hatchway.close();
});

test('with flags alone, a search and then a call reach the right route with the right credential', async () => {
  const host = await startHost([]);
  const env = {
    PORT: '0',
    DATABASE_URL: await createDatabase(),
    HATCHWAY_DATA_DIR: temporaryFolder(),
    HATCHWAY_ADMIN_TOKEN: ADMIN_TOKEN,
    HATCHWAY_SECRET_KEY: '00'.repeat(32),
    API_TOKEN: 'the-host-token',
  };
  const service = startCli(
    ['serve', '--openapi', openapi, '--base-url', host.url, '--token-env', 'API_TOKEN'],
    { env },
  );
  try {
    const runner = await adminOf((await service.printed(/http:[^,]+/))[0]).admit();
    const [{ operationId }] = (await runner.result('search_api', { query: 'create project' })).results;
    await runner.result('call_api', { operationId, body: { name: 'Apollo' } });
    expect(host.requests).toMatchObject([
      {
        method: 'POST',
        url: '/api/companies/acme/projects',
        headers: { authorization: 'Bearer the-host-token' },
      },
    ]);
  } finally {
    await Promise.all([service.close(), host.close()]);
  }
});
