import { type Hatchway, startHatchway, startHost, type TestHost } from '../support/index.js';

let host: TestHost;
let hatchway: Hatchway;

beforeAll(async () => {
  host = await startHost(['GET /projects', 'POST /projects', 'GET /projects/{id}', 'DELETE /projects/{id}']);
  hatchway = await startHatchway({ hosts: [host.settings] });
});
afterAll(async () => {
  await hatchway.close();
  await host.close();
});

test('finds an operation', async () => {
  const run = await hatchway.admit();
  const result = await run.result('search_api', { query: 'create project', limit: 2 });
  expect(result.results[0].operationId).toBe('POST /projects');
});
