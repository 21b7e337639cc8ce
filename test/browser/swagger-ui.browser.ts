import type { Browser, Page } from 'playwright-core';
import { ADMIN_TOKEN, adminOf, createDatabase, startCli, temporaryFolder } from '../support/index.js';
import { launchChromium } from './chromium.js';

let demo: ReturnType<typeof startCli>;
let browser: Browser;
let page: Page;
let url: string;
const origins = new Set<string>();
const scriptErrors: string[] = [];

beforeAll(async () => {
  const env = {
    PORT: '0',
    DATABASE_URL: await createDatabase(),
    HATCHWAY_DATA_DIR: temporaryFolder(),
    HATCHWAY_ADMIN_TOKEN: ADMIN_TOKEN,
    HATCHWAY_SECRET_KEY: '5e'.repeat(32),
  };
  demo = startCli(['demo'], { env });
  browser = await launchChromium();
  [, url] = await demo.printed(/Swagger UI +(\S+)\/docs/);
  page = await browser.newPage({ viewport: { width: 1100, height: 900 } });
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  page.on('pageerror', (error) => scriptErrors.push(error.message));
  await page.goto(`${url}/docs`);
}, 120_000);

afterAll(() => Promise.all([browser?.close(), demo?.close()]));

const routeOf = (route: string) => {
  const [method, path] = route.split(' ');
  return page.locator(`.opblock-${method.toLowerCase()}`, { has: page.locator(`[data-path="${path}"]`) });
};

/** Opens a route, presses Execute with the form as it is, and gives the answer that the page shows. */
async function execute(route: string) {
  const block = routeOf(route);
  await block.locator('.opblock-summary-control').click();
  const clear = block.getByRole('button', { name: 'Clear', exact: true });
  const button = block.getByRole('button', { name: 'Execute' });
  await button.waitFor();
  if (await clear.isVisible()) await clear.click();
  await button.click();
  const answer = block.locator('.live-responses-table tbody');
  const status = parseInt(await answer.locator('.response-col_status').innerText());
  const text = (await answer.locator('.highlight-code code').textContent())!;
  await block.locator('.opblock-summary-control').click();
  return { status, body: JSON.parse(text) };
}

// The tests follow one admin through one visit, in order.
test('the page starts with what a newcomer needs, and explains each group of routes', async () => {
  await routeOf('POST /admin/v1/runs').waitFor();
  const groups = await page
    .locator('.opblock-tag')
    .evaluateAll((tags) =>
      tags.map((tag) => [tag.getAttribute('data-tag'), tag.querySelector('small')!.textContent]),
    );
  expect(groups.slice(0, 3).map(([name]) => name)).toEqual(['Runs', 'Tools', 'Audit']);
  expect(groups.filter(([, description]) => !description)).toEqual([]);
  // SCREENSHOT=docs/swagger-ui.png renews the picture in the README.
  if (process.env.SCREENSHOT)
    await page.screenshot({
      path: process.env.SCREENSHOT,
      fullPage: true,
      clip: { x: 0, y: 0, width: 1100, height: 960 },
    });
});

test('before Authorize, the refusal says which token to send', async () => {
  expect(await execute('POST /admin/v1/runs')).toMatchObject({
    status: 401,
    body: { detail: expect.stringContaining('admin token') },
  });
});

test('with only the admin token typed: admit a run, search, call, replay and read the audit log', async () => {
  await page.getByRole('button', { name: 'Authorize', exact: true }).click();
  const form = page.locator('.auth-container', { hasText: 'HATCHWAY_ADMIN_TOKEN' });
  await form.getByRole('textbox').fill(ADMIN_TOKEN);
  await form.getByRole('button', { name: 'Apply credentials' }).click();
  await form.getByRole('button', { name: 'Close' }).click();

  const admitted = await execute('POST /admin/v1/runs');
  expect(admitted.status).toBe(201);

  const found = await execute('POST /runner/v1/tools/search_api');
  expect(found.body.result.results[0].operationId).toBe('POST /projects');

  const first = await execute('POST /runner/v1/tools/call_api');
  expect(first.body).toMatchObject({ replayed: false, result: { status: 201, data: { name: 'Apollo' } } });
  expect((await execute('POST /runner/v1/tools/call_api')).body).toEqual({ ...first.body, replayed: true });

  const audit = await execute('GET /admin/v1/audit');
  expect(audit.body.items.filter(({ action }) => action === 'runner.api_called')).toMatchObject([
    { runId: admitted.body.runId, apiOperationId: 'POST /projects', outcome: 'completed' },
  ]);

  const colleague = await adminOf(url).admit();
  const { data } = await colleague.result('call_api', { operationId: 'GET /projects' });
  expect(data).toMatchObject([{ name: 'Apollo' }]);
}, 120_000);

test('the ids in later examples are those that the first ones made, and a restart renews the token', async () => {
  for (const route of [
    'GET /admin/v1/runs/{runId}',
    'POST /admin/v1/runs/{runId}/restart',
    'GET /runner/v1/calls/{callId}',
    'POST /runner/v1/tools/save_api_response',
    'GET /admin/v1/companies/{companyId}/tasks/{taskId}',
  ]) {
    expect([route, (await execute(route)).status]).toEqual([route, 200]);
  }
}, 120_000);

test('the page loads nothing from elsewhere, keeps no token, and has no script error', async () => {
  expect([...origins]).toEqual([url]);
  expect((await page.context().storageState()).origins).toEqual([]);
  expect(scriptErrors).toEqual([]);
});
