import { Runner } from '../support/index.js';
import { claimsIn, create, LIST, refusal, useService } from '../support/service.js';

const service = useService((host) => ({
  hosts: [
    {
      ...host.settings,
      auth: { type: 'run-jwt', secretEnv: 'JWT_SECRET' },
      rules: [
        { match: 'PUT /items/*', modes: ['standard', 'ask', 'planning'], taskParam: 'id' },
        { match: 'DELETE /**', deny: true },
      ],
    },
    { ...host.settings, name: 'private', companies: ['globex'] },
  ],
  env: { JWT_SECRET: 'a-secret-for-run-jwts' },
}));

const admin = (method: string, path: string, body?: unknown) =>
  service.hatchway.admin(method, `/admin/v1${path}`, body);
const changeTask = ({ binding }: Runner, changes: object) =>
  admin('PATCH', `/companies/${binding.companyId}/tasks/${binding.taskId}`, changes);
const admit = (binding = {}) => service.hatchway.admit(binding);
const outcomeOf = async (runner: Runner, args: object) => {
  const reply = await runner.call('call_api', args);
  return reply.status === 200 ? reply.body.result.outcome : refusal(reply);
};
const lastClaims = () => claimsIn(service.host.requests.at(-1)!.headers.authorization);

async function restart(runner: Runner) {
  const { body } = await admin('POST', `/runs/${runner.runId}/restart`);
  return new Runner(runner.url, runner.runId, body.runToken, runner.binding);
}

describe('admission', () => {
  test('of the same binding again, even at once, gives more tokens for one run', async () => {
    const binding = { runId: 'again', taskId: 'again' };
    const runners = await Promise.all(Array.from({ length: 8 }, () => admit(binding)));
    expect(new Set(runners.map(({ token }) => token)).size).toBe(8);
    for (const runner of runners) expect(await outcomeOf(runner, LIST)).toBe('completed');
    expect((await admin('GET', '/runs?taskId=again')).body.items).toHaveLength(1);
  });

  test.each([
    { companyId: 'globex' },
    { agentId: 'other' },
    { taskId: 'other' },
    { responsibleUserId: 'user-1' },
    { apiTools: false },
    { kind: 'review' },
    { workMode: 'ask' },
  ])('of a known run id with %j is a conflict', async (change) => {
    const { runId, binding } = await admit();
    expect(refusal(await admin('POST', '/runs', { ...binding, runId, ...change }))).toBe('409 run_conflict');
  });

  test.each([
    ['POST', '/stop'],
    ['DELETE', ''],
  ])('never reuses the id of a run after %s %s', async (method, suffix) => {
    const runner = await admit();
    await admin(method, `/runs/${runner.runId}${suffix}`);
    expect(refusal(await admin('POST', '/runs', { ...runner.binding, runId: runner.runId }))).toBe(
      '409 run_conflict',
    );
    expect(await outcomeOf(runner, LIST)).toBe('403 run_not_active');
  });

  test("does not change a known task's mode", async () => {
    const { binding } = await admit({ workMode: 'ask' });
    expect(refusal(await admin('POST', '/runs', { ...binding, workMode: 'standard' }))).toBe(
      '409 run_conflict',
    );
    expect(await outcomeOf(await admit({ taskId: binding.taskId }), create())).toBe('403 work_mode_denied');
  });

  test("neither takes over another agent's task nor un-pauses an agent", async () => {
    const owner = await admit({ agentId: 'owner' });
    expect(await outcomeOf(await admit({ ...owner.binding, agentId: 'rival' }), LIST)).toBe(
      '403 run_not_active',
    );
    expect(await outcomeOf(owner, LIST)).toBe('completed');

    await admin('PATCH', '/companies/acme/agents/owner', { status: 'paused' });
    expect(await outcomeOf(await admit({ agentId: 'owner' }), LIST)).toBe('403 run_not_active');
  });

  test('keeps ids as opaque text', async () => {
    const odd = `'; DROP TABLE x; --/?#% ü${'😀'.repeat(170)}`;
    const runner = await admit({ companyId: odd, agentId: odd, taskId: odd, runId: odd });
    expect(await outcomeOf(runner, create())).toBe('completed');
    const shown = await admin('GET', `/runs/${encodeURIComponent(odd)}`);
    expect(shown.body).toMatchObject({ runId: odd, companyId: odd, agentId: odd, taskId: odd });
  });

  test('gives a run only the hosts that are open to its company', async () => {
    const closed = await admin('POST', '/runs', {
      companyId: 'acme',
      agentId: 'a',
      taskId: 't',
      hosts: ['private'],
    });
    expect(refusal(closed)).toBe('400 invalid_arguments');
    expect(await outcomeOf(await admit(), { ...LIST, host: 'private' })).toMatch(/^4/);
    expect(await outcomeOf(await admit({ hosts: [] }), LIST)).toBe('404 unknown_operation');
    expect(service.host.requests).toEqual([]);
    expect(await outcomeOf(await admit({ companyId: 'globex' }), { ...LIST, host: 'private' })).toBe(
      'completed',
    );
  });
});

describe('authority', () => {
  test("follows the task's assignee and the agent's status, for replays too", async () => {
    const runner = await admit({ agentId: 'worker' });
    const replay = async () => (await runner.call('call_api', create(), 'id')).status;
    const steps: [() => Promise<unknown>, number][] = [
      [async () => undefined, 200],
      [() => changeTask(runner, { assigneeAgentId: 'another' }), 403],
      [() => changeTask(runner, { assigneeAgentId: 'worker' }), 200],
      [() => admin('PATCH', '/companies/acme/agents/worker', { status: 'paused' }), 403],
      [() => admin('PATCH', '/companies/acme/agents/worker', { status: 'active' }), 200],
    ];
    for (const [change, status] of steps) {
      await change();
      expect(await replay()).toBe(status);
    }
    expect(service.host.requests).toHaveLength(1);
  });

  test('a restart revokes older tokens and keeps the receipts', async () => {
    const old = await admit();
    await old.result('call_api', create(), 'id');
    const fresh = await restart(old);
    expect(await outcomeOf(old, LIST)).toBe('401 unauthorized');
    expect((await fresh.call('call_api', create(), 'id')).body.replayed).toBe(true);

    await admin('POST', `/runs/${old.runId}/stop`);
    expect(refusal(await admin('POST', `/runs/${old.runId}/restart`))).toBe('409 run_conflict');
  });

  test('a token lasts 48 hours', async () => {
    const runner = await admit();
    try {
      service.clock.aheadMs = 47.9 * 3600_000;
      expect(await outcomeOf(runner, LIST)).toBe('completed');
      service.clock.aheadMs = 48 * 3600_000;
      expect(await outcomeOf(runner, LIST)).toBe('401 unauthorized');
    } finally {
      service.clock.aheadMs = 0;
    }
  });
});

describe('work modes', () => {
  test('Plan allows writes only while its plan is accepted, and entering it again resets that', async () => {
    const runner = await admit({ workMode: 'planning' });
    const steps: [object, string][] = [
      [{}, '403 work_mode_denied'],
      [{ planAccepted: true }, 'completed'],
      [{ workMode: 'planning' }, 'completed'],
      [{ workMode: 'ask' }, '403 work_mode_denied'],
      [{ workMode: 'standard' }, 'completed'],
      [{ workMode: 'planning' }, '403 work_mode_denied'],
    ];
    for (const [changes, expected] of steps) {
      await changeTask(runner, changes);
      expect([changes, await outcomeOf(runner, create())]).toEqual([changes, expected]);
      expect(await outcomeOf(runner, LIST)).toBe('completed');
    }
  });

  test.each(['ask', 'planning'])(
    "a rule's exception in %s holds only for the run's own task",
    async (workMode) => {
      const runner = await admit({ workMode });
      const rename = (id: string) =>
        outcomeOf(runner, { operationId: 'PUT /items/{id}', pathParams: { id }, body: {} });
      expect(await rename('another-task')).toBe('403 work_mode_denied');
      expect(await rename(runner.binding.taskId)).toBe('completed');
      expect(service.host.requests).toHaveLength(1);
    },
  );

  test("a credential's scope is fixed at admission", async () => {
    const skillTest = await admit({ workMode: 'skill_test' });
    await changeTask(skillTest, { workMode: 'standard' });
    await outcomeOf(await restart(skillTest), LIST);
    expect(lastClaims().scope).toBe('skill_test');

    const standard = await admit();
    await changeTask(standard, { workMode: 'skill_test' });
    await outcomeOf(await restart(standard), LIST);
    expect(lastClaims().scope).toBe('standard');
  });

  test('a denied operation cannot be called or found', async () => {
    const runner = await admit();
    const args = { operationId: 'DELETE /items/{id}', pathParams: { id: 1 } };
    expect(await outcomeOf(runner, args)).toBe('403 operation_denied');
    expect((await runner.call('search_api', { query: 'delete item', limit: 10 })).text).not.toContain(
      'DELETE /',
    );
  });
});

describe('an agent that tries to pass as someone else', () => {
  test.each([
    { headers: { authorization: 'Bearer board' } },
    { headerParams: { authorization: 'Bearer board' } },
    { headerParams: { 'X-Company-Id': 'globex' } },
    { agentId: 'the-ceo' },
    { companyId: 'globex' },
    { url: 'http://127.0.0.1/items' },
    { query: { _method: 'DELETE' } },
  ])('is refused for %j', async (attempt) => {
    expect(await outcomeOf(await admit(), { ...create(), ...attempt })).toBe('400 invalid_arguments');
    expect(service.host.requests).toEqual([]);
  });

  test('gets its own company in the path, and no other', async () => {
    const runner = await admit();
    const operationId = 'GET /companies/{companyId}/items';
    expect(await outcomeOf(runner, { operationId, pathParams: { companyId: 'globex' } })).toBe(
      '403 company_mismatch',
    );
    await outcomeOf(runner, { operationId });
    expect(service.host.requests.map(({ url }) => url)).toEqual(['/companies/acme/items']);
  });

  test('reaches the host as itself, whatever its body says', async () => {
    const runner = await admit({ responsibleUserId: 'user-1' });
    const body = { actor: 'board', agentId: 'the-ceo', companyId: 'globex' };
    await outcomeOf(runner, create(body));
    expect(JSON.parse(service.host.requests[0].body.toString())).toEqual(body);
    expect(lastClaims()).toEqual({
      sub: 'agent-1',
      company_id: 'acme',
      run_id: runner.runId,
      task_id: runner.binding.taskId,
      responsible_user_id: 'user-1',
      scope: 'standard',
      iat: expect.any(Number),
      exp: lastClaims().iat + 300,
    });
  });

  test('cannot rewrite its token, drop its signature, or use the one that the host got', async () => {
    const [runner, victim] = [await admit(), await admit({ companyId: 'globex' })];
    await outcomeOf(runner, LIST);
    const [header, , signature] = runner.token.split('.');
    const payload = victim.token.split('.')[1];
    const unsigned = Buffer.from('{"alg":"none","typ":"JWT"}').toString('base64url');
    const hostToken = service.host.requests[0].headers.authorization!.slice('Bearer '.length);
    for (const token of [`${header}.${payload}.${signature}`, `${unsigned}.${payload}.`, hostToken]) {
      expect(await outcomeOf(new Runner(runner.url, '', token, runner.binding), LIST)).toBe(
        '401 unauthorized',
      );
    }
  });
});

test('two companies that use the same ids share nothing', async () => {
  const ids = { agentId: 'namesake', taskId: 'namesake', hosts: ['api'] };
  const [acme, globex] = [await admit(ids), await admit({ ...ids, companyId: 'globex' })];
  await globex.result('call_api', create(), 'theirs');
  expect(refusal(await acme.request('GET', '/runner/v1/calls/theirs'))).toBe('404 call_not_found');
  expect((await acme.call('call_api', create(), 'theirs')).body.replayed).toBe(false);

  await changeTask(globex, { workMode: 'ask' });
  await admin('PATCH', '/companies/globex/agents/namesake', { status: 'paused' });
  expect(await outcomeOf(acme, create())).toBe('completed');
  for (const list of ['runs', 'audit']) {
    const { items } = (await admin('GET', `/${list}?agentId=namesake&companyId=acme`)).body;
    expect(new Set(items.map(({ companyId }) => companyId))).toEqual(new Set(['acme']));
  }
});

test('a list pages through every run once, newest first', async () => {
  const admitted: string[] = [];
  for (let count = 0; count < 5; count++) admitted.unshift((await admit({ companyId: 'paged' })).runId);
  const listed: string[] = [];
  let cursor: string | null = '';
  while (cursor !== null) {
    const { body } = await admin('GET', `/runs?companyId=paged&limit=2&cursor=${cursor}`);
    listed.push(...body.items.map(({ runId }) => runId));
    cursor = body.nextCursor;
  }
  expect(listed).toEqual(admitted);
  expect(refusal(await admin('GET', '/runs?cursor=nonsense'))).toBe('400 invalid_cursor');
});
