import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { decisionsAt, heldAs, remove } from '../approvals/support.js';
import { ADMIN_TOKEN, type Runner, startHost } from '../support/index.js';
import { useService } from '../support/service.js';
import { launchChromium } from './chromium.js';

const HOSTILE = '<img src=x onerror="document.title=1"></pre><script>alert(1)</script> report\u202Efdp.exe';
const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];
const operation = (summary: string) => ({ summary, parameters, responses: { 200: { description: 'OK' } } });

const service = useService(
  (host) => ({ hosts: [{ ...host.settings, name: 'tracker', approve: ['writes'] }] }),
  {
    '/items/{id}': { delete: operation('Delete an item'), put: operation('Replace an item') },
  },
);
const { statusOf } = decisionsAt({ admin: (...args) => service.hatchway.admin(...args) });
const replace = (body: unknown) => ({ operationId: 'PUT /items/{id}', pathParams: { id: 'roadmap' }, body });

let browser: Browser;
let runner: Runner;
beforeAll(async () => {
  browser = await launchChromium();
});
beforeEach(async () => {
  await service.hatchway.sql('DELETE FROM runner_approvals');
  runner = await service.hatchway.admit({ responsibleUserId: 'user-1', taskId: 'tidy-the-backlog' });
});
afterAll(() => browser?.close());

/** Signs in by keyboard alone, and notes every address asked for and every complaint of the browser. */
async function signedIn(address: string, viewport = { width: 1280, height: 800 }) {
  const page = await (await browser.newContext({ viewport })).newPage();
  const [addresses, complaints] = [[] as string[], [] as string[]];
  page.on('request', (request) => addresses.push(request.url()));
  page.on(
    'console',
    (message) => message.location().url.endsWith('favicon.ico') || complaints.push(message.text()),
  );
  page.on('dialog', (dialog) => complaints.push(dialog.message()));
  const response = await page.goto(address);
  await page.locator('#token:focus').waitFor();
  await page.keyboard.type(ADMIN_TOKEN);
  await pressEnter(page);
  return { page, addresses, complaints, headers: response!.headers() };
}

const pressEnter = (page: Page) => Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);

async function tabTo(page: Page, selector: string) {
  for (let presses = 0; presses < 20 && !(await page.locator(`${selector}:focus`).count()); presses++) {
    await page.keyboard.press('Tab');
  }
}

/** Set SCREENSHOTS to a folder to keep them. */
const keepScreenshot = (page: Page, name: string) =>
  process.env.SCREENSHOTS &&
  page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });

test.each([
  ['phone', { width: 360, height: 740 }],
  ['desktop', { width: 1280, height: 800 }],
])(
  "on a %s, a person signs in, reads the agent's text as text, and approves and denies by keyboard",
  async (name, viewport) => {
    const hostile = replace({ title: HOSTILE, token: 'x'.repeat(300) });
    const denied = heldAs(await runner.call('call_api', { ...remove(HOSTILE), query: { note: HOSTILE } }));
    const held = await runner.call('call_api', hostile);
    const { page, addresses, complaints, headers } = await signedIn(held.body.approvalUrl, viewport);

    const text = await page.locator('article').innerText();
    expect(text).toContain('</pre><script>alert(1)</script> reportU+202Efdp.exe');
    expect(text).toContain(`PUT ${service.host.url}/items/roadmap`);
    expect(await page.locator('img, script').count()).toBe(0);
    await keepScreenshot(page, name);
    await tabTo(page, 'button.primary');
    await pressEnter(page);

    expect(await page.content()).not.toContain('\u202E');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(viewport.width);
    await keepScreenshot(page, `${name}-list`);
    await tabTo(page, '[name=reason]');
    await page.keyboard.type('Not this one.');
    await pressEnter(page);
    expect(await page.locator('main').innerText()).toMatch(/No call is waiting.*Approved.*Denied/s);

    expect((await runner.result('call_api', hostile)).ok).toBe(true);
    expect((await runner.request('GET', `/runner/v1/approvals/${denied}`)).body.reason).toBe('Not this one.');
    expect(service.host.requests).toHaveLength(1);
    expect(headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect([complaints, addresses.filter((address) => address.includes(ADMIN_TOKEN))]).toEqual([[], []]);
  },
);

test("a script's code is shown, and the person says how many calls it may make", async () => {
  const code = `const stale = ['draft-1', 'draft-2', 'draft-3'];
for (const id of stale) {
  await api.call({ operationId: 'DELETE /items/{id}', pathParams: { id } });
}`;
  await runner.result('run_script', { code }, 'script');
  const { page } = await signedIn(`${runner.url}/approvals`, { width: 860, height: 600 });
  expect(await page.locator('article').innerText()).toContain(code);
  await page.getByLabel('Calls of this operation').fill('3');
  await keepScreenshot(page, 'approvals');
  await pressEnter(page);
  expect((await runner.result('run_script', { code }, 'script')).state).toBe('completed');
});

test('a body that is too long to show says so, and can be downloaded whole', async () => {
  const body = { lines: Array.from({ length: 5000 }, (_, at) => `line ${at}`) };
  const { page } = await signedIn((await runner.call('call_api', replace(body))).body.approvalUrl);
  expect(await page.locator('.notice').innerText()).toContain('only the start');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByText('Download all of it').click(),
  ]);
  expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toEqual(body);
});

test("another site's form decides nothing, even with the person's own form token", async () => {
  const id = heldAs(await runner.call('call_api', remove()));
  const { page } = await signedIn(`${runner.url}/approvals`);
  const formToken = await page.locator('[name=formToken]').first().inputValue();
  const action = `${runner.url}/approvals/${id}/approve`;
  // Another port of the same address is the same site to a cookie, so the browser sends the session along.
  const form = `<form method=post action="${action}"><input name=formToken value=${formToken}><button>Go</button></form>`;
  const elsewhere = await startHost([], (_request, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(form),
  );
  await page.goto(elsewhere.url);
  await Promise.all([page.waitForEvent('load'), page.click('button')]).finally(elsewhere.close);
  expect(await page.locator('.notice').innerText()).toContain(
    "did not come from one of Hatchway's own pages",
  );

  const withoutToken = await page.request.post(action, { form: { formToken: 'guess' } });
  expect([withoutToken.status(), await statusOf(id)]).toEqual([403, 'pending']);
  await page.goto(`${runner.url}/approvals`);
  await Promise.all([page.waitForEvent('load'), page.getByText('Sign out').click()]);
  expect(await page.locator('h1').innerText()).toBe('Sign in');
});
