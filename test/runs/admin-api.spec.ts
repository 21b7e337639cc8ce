import { Hosts } from '../../src/hosts/index.js';
import { LIST, useService } from '../support/service.js';

const service = useService();
const admin = async (method: string, path: string, body?: unknown) =>
  (await service.hatchway.admin(method, `/admin/v1${path}`, body)).body;
const get = (path: string) => admin('GET', path);

describe('lists', () => {
  beforeAll(async () => {
    for (const id of ['1', '2', '3']) {
      await service.hatchway.admit({ companyId: 'listed', agentId: `a${id}`, taskId: `t${id}` });
    }
    await service.hatchway.admit({ companyId: 'other', agentId: 'a1', taskId: 't1' });
    await admin('PATCH', '/companies/listed/agents/a2', { status: 'paused', monthlyBudgetUsd: 2.5 });
    await admin('PATCH', '/companies/listed/tasks/t1', { workMode: 'ask' });
  });

  test('companies come newest first, a page at a time', async () => {
    const first = await get('/companies?limit=1');
    const second = await get(`/companies?limit=1&cursor=${first.nextCursor}`);
    expect([...first.items, ...second.items].map(({ companyId }) => companyId)).toEqual(['other', 'listed']);
  });

  test("agents are the company's own, as each is shown alone", async () => {
    const { items } = await get('/companies/listed/agents');
    expect(items.map(({ agentId }) => agentId)).toEqual(['a3', 'a2', 'a1']);
    expect(items[1]).toEqual(await get('/companies/listed/agents/a2'));
    expect((await get('/companies/listed/agents?status=paused')).items).toMatchObject([
      { agentId: 'a2', monthlyBudgetUsd: 2.5 },
    ]);
  });

  test('tasks can be filtered by assignee and by mode', async () => {
    const ids = async (query: string) =>
      (await get(`/companies/listed/tasks${query}`)).items.map(({ taskId }) => taskId);
    expect(await ids('')).toEqual(['t3', 't2', 't1']);
    expect(await ids('?assigneeAgentId=a2')).toEqual(['t2']);
    expect(await ids('?workMode=ask')).toEqual(['t1']);
  });
});

describe("a run's hosts", () => {
  /** Runs `look` while the settings have one more host. */
  async function withAnotherHost<Result>(look: () => Promise<Result>) {
    const hosts = service.hatchway.app.get(Hosts);
    const before = hosts.all();
    hosts.replace([...before, { ...before[0], name: 'added' }]);
    return look().finally(() => hosts.replace(before));
  }
  const hostsOf = async ({ runId }) => (await get(`/runs/${runId}`)).hosts;

  test('follow the settings while it is active, and stay as they were once it has ended', async () => {
    const { name } = service.hatchway.settings.hosts[0];
    const [stopped, completed, active] = await Promise.all([1, 2, 3].map(() => service.hatchway.admit()));
    await admin('POST', `/runs/${stopped.runId}/stop`);
    await completed.request('POST', '/runner/v1/completion', { status: 'succeeded' });
    await withAnotherHost(async () => {
      expect(await Promise.all([stopped, completed, active].map(hostsOf))).toEqual([
        [name],
        [name],
        [name, 'added'],
      ]);
      await admin('POST', `/runs/${active.runId}/stop`);
    });
    expect(await hostsOf(active)).toEqual([name, 'added']);
  });

  test('include one that was removed before it ended', async () => {
    const run = await withAnotherHost(() => service.hatchway.admit());
    expect(await hostsOf(run)).not.toContain('added');
    expect((await admin('POST', `/runs/${run.runId}/stop`)).hosts).toContain('added');
  });

  test("are said to be today's if an earlier version ended the run", async () => {
    const { runId } = await service.hatchway.admit();
    await admin('POST', `/runs/${runId}/stop`);
    await service.hatchway.sql('UPDATE runner_runs SET hosts_had = NULL WHERE id = $1', [runId]);
    expect((await get(`/runs/${runId}`)).warning).toContain("today's");
  });
});

test('a refusal says when a run can get its authority back', async () => {
  const run = await service.hatchway.admit({ agentId: 'resting' });
  const detail = async () => (await run.call('call_api', LIST)).body.detail;
  await admin('PATCH', '/companies/acme/agents/resting', { status: 'paused' });
  expect(await detail()).toMatch(/paused.*until it is resumed/);
  await admin('PATCH', `/companies/acme/tasks/${run.binding.taskId}`, { assigneeAgentId: 'another' });
  expect(await detail()).toMatch(/until it is assigned/);
  await admin('POST', `/runs/${run.runId}/stop`);
  expect(await detail()).not.toContain('until');
});

describe('a likely mistake is flagged', () => {
  const connect = (companyId: string, given: object) =>
    admin('POST', `/companies/${companyId}/connections`, {
      provider: 'openai',
      method: 'api_key',
      key: 'k',
      ...given,
    });

  beforeAll(() => service.hatchway.admit());

  test.each([
    ...['quota', 'agents', 'tasks', 'connections'].map((rest) => `/companies/ID/${rest}`),
    ...['runs', 'audit', 'assets', 'reservations', 'cost-events', 'unknown-writes'].map(
      (list) => `/${list}?companyId=ID`,
    ),
  ])('an unknown company in %s', async (path) => {
    expect((await get(path.replace('ID', 'acne'))).warning).toContain('"acne" is unknown');
    expect(await get(path.replace('ID', 'acme'))).not.toHaveProperty('warning');
  });

  test('a file for an unknown company, which is stored all the same', async () => {
    const { assetId, warning } = await admin('POST', '/companies/acne/assets', 'hello');
    expect(warning).toContain('"acne" is unknown');
    expect((await get(`/assets/${assetId}`)).companyId).toBe('acne');
  });

  test("a connection's company, provider and method, each by name", async () => {
    expect(await connect('acme', { provider: 'OpenAI' })).not.toHaveProperty('warning');
    expect((await connect('acme', { method: 'apikey' })).warning).toMatch(/^The method "apikey" is unknown/);
    expect((await connect('acne', { provider: 'opneai' })).warning).toMatch(/"acne".*provider "opneai"/);
    expect((await get('/companies/acme/connections?provider=opneai')).warning).toContain('"opneai"');
  });

  test('a new grant that lifts a revocation', async () => {
    const grant = `/companies/acme/connections/${(await connect('acme', {})).id}/grant`;
    expect(await admin('PUT', grant, { audience: ['*'] })).not.toHaveProperty('warning');
    await admin('DELETE', grant);
    expect(await admin('PUT', grant, { revoked: true })).not.toHaveProperty('warning');
    expect(await admin('PUT', grant, { audience: ['*'] })).toMatchObject({
      grant: { revoked: false },
      warning: expect.stringContaining('lifted the revocation'),
    });
  });
});
