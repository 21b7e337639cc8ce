import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  dumpDatabase,
  eventually,
  type Hatchway,
  type Reply,
  Runner,
  startCli,
  startHatchway,
  temporaryFolder,
} from '../support/index.js';
import { type LiveRun, type Paperclip, startPaperclip } from './support/server.js';

const COMPANY = '/api/companies/{companyId}';
const INTERACTION = 'POST /api/issues/{id}/interactions/{interactionId}';
const YIELD = { status: 'yielded', result: 'Waiting for the build.', continuation: { kind: 'monitor' } };
const SET_UP_MS = 15 * 60_000;

let paperclip: Paperclip;
let hatchway: Hatchway;
let workspace: string;
let runner: Runner;

const hostSettings = () => ({
  name: 'paperclip',
  adapter: 'paperclip',
  baseUrl: paperclip.url,
  auth: { type: 'run-jwt', secretEnv: 'PAPERCLIP_AGENT_JWT_SECRET' },
});

beforeAll(async () => {
  paperclip = await startPaperclip();
  workspace = temporaryFolder();
  hatchway = await startHatchway({
    hosts: [hostSettings()],
    workspaces: { localRoots: [workspace] },
    env: { PAPERCLIP_AGENT_JWT_SECRET: paperclip.secret },
  });
  runner = await admit({}, { workspace: { type: 'local', root: workspace } });
}, SET_UP_MS);

afterAll(async () => {
  await hatchway?.close();
  await paperclip?.close();
});

async function admit(inPaperclip: Parameters<Paperclip['startRun']>[0] = {}, binding: object = {}) {
  return hatchway.admit({ ...(await paperclip.startRun(inPaperclip)), ...binding });
}

const api = (by: Runner, operationId: string, args: object = {}) =>
  by.result('call_api', { operationId, ...args });
const ownTask = ({ binding }: Runner) => ({ id: binding.taskId });
const taskOf = ({ binding }: Runner) => paperclip.board('GET', `/issues/${binding.taskId}`);
const commentsOf = async ({ binding }: Runner) =>
  (await paperclip.board('GET', `/issues/${binding.taskId}/comments`)).map(
    ({ body }: { body: string }) => body,
  );
const comment = (by: Runner, text: string, callId?: string) =>
  by.call(
    'call_api',
    { operationId: 'POST /api/issues/{id}/comments', pathParams: ownTask(by), body: { body: text } },
    callId,
  );
const lookUp = async (query: string) => (await runner.result('search_api', { query })).results[0];
const toolsOf = async (by: Runner) =>
  (await by.request('GET', '/runner/v1/tools')).body.tools.map(({ name }: { name: string }) => name);
const codeOf = ({ status, body }: Reply) => [status, body.code];
const tomorrow = () => new Date(Date.now() + 86_400_000).toISOString();

describe('everyday work', () => {
  it('finds how to create a project, creates one and patches it', async () => {
    const { operationId } = await lookUp('create a project');
    const { status, data } = await api(runner, operationId, { body: { name: 'Apollo' } });
    expect(status).toBe(201);
    await api(runner, 'PATCH /api/projects/{id}', {
      pathParams: { id: data.id },
      body: { description: 'To the moon.' },
    });
    expect(await paperclip.board('GET', `/projects/${data.id}`)).toMatchObject({
      name: 'Apollo',
      description: 'To the moon.',
    });
  });

  it('creates an issue as the agent, and lists issues by the filters that the document lacks', async () => {
    const create = await lookUp(`POST ${COMPANY}/issues`);
    expect(JSON.stringify(create.requestBody)).toContain('"required":["title"]');
    const { data } = await api(runner, create.operationId, {
      body: { title: 'Find the needle', status: 'backlog' },
    });
    expect(data.createdByAgentId).toBe(runner.binding.agentId);

    const list = await lookUp(`GET ${COMPANY}/issues`);
    expect(list.parameters.map(({ name }: { name: string }) => name)).toEqual(
      expect.arrayContaining(['q', 'status']),
    );
    expect(
      (await api(runner, list.operationId, { query: { q: 'needle', status: 'backlog' } })).data,
    ).toMatchObject([{ id: data.id }]);
    expect((await api(runner, list.operationId, { query: { q: 'needle', status: 'done' } })).data).toEqual(
      [],
    );
  });

  it('uploads an attachment from the workspace', async () => {
    writeFileSync(join(workspace, 'notes.txt'), 'Grüße');
    const { data } = await api(runner, `POST ${COMPANY}/issues/{issueId}/attachments`, {
      pathParams: { issueId: runner.binding.taskId },
      files: [{ path: 'notes.txt' }],
    });
    expect(data.originalFilename).toBe('notes.txt');
    expect(await (await fetch(`${paperclip.url}/api/attachments/${data.id}/content`)).text()).toBe('Grüße');
  });

  it('saves a list and installs it', async () => {
    const { artifact } = await runner.result('save_api_response', { operationId: `GET ${COMPANY}/issues` });
    const { artifactId, byteSize, sha256 } = artifact;
    await runner.result('download_artifact', { artifactId, byteSize, sha256, destination: 'issues.json' });
    const installed = readFileSync(join(workspace, 'issues.json'));
    expect(createHash('sha256').update(installed).digest('hex')).toBe(sha256);
    expect(JSON.parse(installed.toString())).toContainEqual(expect.objectContaining(ownTask(runner)));
  });

  it("returns a trigger's secret inline, replays it, and stores it nowhere", async () => {
    const body = { title: 'Nightly', assigneeAgentId: runner.binding.agentId };
    const routine = (await api(runner, `POST ${COMPANY}/routines`, { body })).data;
    const args = {
      operationId: 'POST /api/routines/{id}/triggers',
      pathParams: { id: routine.id },
      body: { kind: 'webhook' },
    };
    expect((await lookUp(args.operationId)).sensitive).toBe(true);

    const first = (await runner.call('call_api', args, 'trigger')).body;
    const { webhookSecret } = first.result.data.secretMaterial;
    expect(webhookSecret).toMatch(/^\w{20,}$/);
    expect((await runner.call('call_api', args, 'trigger')).body).toEqual({ ...first, replayed: true });
    expect((await paperclip.board('GET', `/routines/${routine.id}`)).triggers).toHaveLength(1);

    await runner.request('POST', '/runner/v1/events', { events: [{ eventId: 'trigger', ...first }] });
    await runner.request('PUT', '/runner/v1/checkpoint', { calls: [first] });
    const files = readdirSync(hatchway.dataDir, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const readable = [
      (await hatchway.admin('GET', `/admin/v1/runs/${runner.runId}/events`)).text,
      (await hatchway.admin('GET', `/admin/v1/runs/${runner.runId}`)).text,
      (await runner.request('GET', '/runner/v1/checkpoint')).text,
      await dumpDatabase(hatchway.databaseUrl),
      ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')),
    ];
    expect(readable.filter((text) => text.includes(webhookSecret))).toEqual([]);
  });
});

describe('dedicated tools', () => {
  it('hires one agent, who reports to the caller and has its runtime type but not its secrets', async () => {
    const { companyId, board } = paperclip;
    const manager = await admit();
    const { agentId } = manager.binding;
    const { id: secretId } = await board('POST', `/companies/${companyId}/secrets`, {
      name: 'Model key',
      value: 'made-up',
    });
    // Changed while its run goes on, so that no real model program is ever started.
    const env = { ANTHROPIC_API_KEY: { type: 'secret_ref', secretId }, OWN_SETTING: 'private' };
    await board('PATCH', `/agents/${agentId}`, {
      adapterType: 'claude_local',
      adapterConfig: { command: 'true', env },
    });

    const profile = { name: 'Tess', role: 'qa', title: 'Tester', capabilities: 'Finds bugs.' };
    const args = { ...profile, instructions: 'Test it all.' };
    const { data } = await manager.result('hire_agent', args, 'hire');
    expect((await manager.call('hire_agent', args, 'hire')).body).toMatchObject({
      replayed: true,
      result: { data },
    });

    const agents: { name: string }[] = await board('GET', `/companies/${companyId}/agents`);
    const hired = agents.filter(({ name }) => name.startsWith('Tess'));
    expect(hired).toMatchObject([
      { ...profile, id: data.agent.id, reportsTo: agentId, adapterType: 'claude_local' },
    ]);
    const configOf = async (id: string) =>
      JSON.stringify((await board('GET', `/agents/${id}`)).adapterConfig);
    for (const own of [secretId, 'OWN_SETTING']) {
      expect(await configOf(agentId)).toContain(own);
      expect(await configOf(data.agent.id)).not.toContain(own);
    }
    const file = await board('GET', `/agents/${data.agent.id}/instructions-bundle/file?path=AGENTS.md`);
    expect(file.content).toBe('Test it all.');
  });

  it("ties a hire that needs the board's approval to the run's task", async () => {
    const requireApproval = (requireBoardApprovalForNewAgents: boolean) =>
      paperclip.board('PATCH', `/companies/${paperclip.companyId}`, { requireBoardApprovalForNewAgents });
    await requireApproval(true);
    const { data } = await runner.result('hire_agent', { name: 'Pat' }).finally(() => requireApproval(false));
    expect(data).toMatchObject({ agent: { status: 'pending_approval' }, approval: { status: 'pending' } });
    expect(await paperclip.board('GET', `/approvals/${data.approval.id}/issues`)).toMatchObject([
      ownTask(runner),
    ]);
  });

  it('sets and clears a monitor, keeps the review stages, and yields only on a scheduled one', async () => {
    const stages = [{ type: 'review', participants: [{ type: 'user', userId: 'local-board' }] }];
    const waiting = await admit({ task: { executionPolicy: { stages, maxReviewRounds: 3 } } });
    const complete = () => waiting.request('POST', '/runner/v1/completion', YIELD);
    const { executionPolicy } = await taskOf(waiting);
    expect(executionPolicy).toMatchObject({ stages, maxReviewRounds: 3 });
    expect(codeOf(await complete())).toEqual([409, 'monitor_not_scheduled']);

    const monitor = { nextCheckAt: '2099-01-01T07:00:00.000Z', notes: 'Is it green?' };
    const set = await waiting.result('set_task_monitor', {
      ...monitor,
      nextCheckAt: '2099-01-01T09:00:00+02:00',
    });
    expect(set).toMatchObject({ ok: true, monitor });
    expect(await taskOf(waiting)).toMatchObject({
      monitorNextCheckAt: monitor.nextCheckAt,
      executionPolicy: { ...executionPolicy, monitor },
    });

    expect(await waiting.result('set_task_monitor', { clear: true })).toMatchObject({
      ok: true,
      monitor: null,
    });
    const cleared = await taskOf(waiting);
    expect([cleared.monitorNextCheckAt, cleared.executionPolicy]).toEqual([null, executionPolicy]);
    expect(codeOf(await complete())).toEqual([409, 'monitor_not_scheduled']);

    await waiting.result('set_task_monitor', { nextCheckAt: tomorrow() });
    expect((await complete()).body).toEqual({ status: 'yielded', repeated: false });
    expect((await complete()).body).toEqual({ status: 'yielded', repeated: true });
  });

  it('keeps set_task_monitor, and drops hire_agent, with the API tools off', async () => {
    const plain = await admit({}, { apiTools: false });
    expect(await toolsOf(runner)).toEqual(expect.arrayContaining(['hire_agent', 'set_task_monitor']));
    expect(await toolsOf(plain)).toEqual(['set_task_monitor']);
    expect(codeOf(await plain.call('hire_agent', { name: 'Nobody' }))).toEqual([403, 'tools_disabled']);
    const nextCheckAt = tomorrow();
    await plain.result('set_task_monitor', { nextCheckAt });
    expect((await taskOf(plain)).monitorNextCheckAt).toBe(nextCheckAt);
  });
});

describe('authority', () => {
  it('leaves a board-only route to Paperclip, which denies it', async () => {
    expect((await lookUp('POST /api/companies')).authorization).toBe('board (instance admin)');
    expect(await api(runner, 'POST /api/companies', { body: { name: 'Rival' } })).toMatchObject({
      status: 403,
      outcome: 'rejected',
    });
    expect(await paperclip.board('GET', '/companies')).toHaveLength(1);
  });

  it('marks as board-only the reads that the document offers to agents and Paperclip refuses', async () => {
    const reads = {
      [`GET ${COMPANY}/secrets`]: {},
      [`GET ${COMPANY}/attention`]: {},
      [`GET ${COMPANY}/audit/agent-actions`]: {},
      'GET /api/agents/{id}/keys': { id: runner.binding.agentId },
      'GET /api/issues/{id}/tree-holds': ownTask(runner),
    };
    for (const [id, pathParams] of Object.entries(reads)) {
      const [{ authorization }, { status }] = [await lookUp(id), await api(runner, id, { pathParams })];
      expect([id, authorization, status]).toEqual([id, 'board', 403]);
    }
  });

  it("shows an interaction's /cancel as the board's and /withdraw as the agent's, as Paperclip has them", async () => {
    expect(await lookUp(`${INTERACTION}/cancel`)).toMatchObject({
      authorization: 'board',
      summary: expect.stringContaining('/withdraw'),
    });
    expect((await lookUp(`${INTERACTION}/withdraw`)).authorization).toBe('board_or_agent');

    const { operationId, examples } = await lookUp('POST /api/issues/{id}/interactions');
    const { data } = await api(runner, operationId, { body: examples[0].body, pathParams: ownTask(runner) });
    const args = { pathParams: { ...ownTask(runner), interactionId: data.id }, body: {} };
    expect((await api(runner, `${INTERACTION}/cancel`, args)).status).toBe(403);
    expect((await api(runner, `${INTERACTION}/withdraw`, args)).status).toBe(200);
  });

  it('lets a run whose task Paperclip has in Ask mode read but not write', async () => {
    const asking = await admit({ task: { workMode: 'ask' } });
    expect((await api(asking, 'GET /api/issues/{id}', { pathParams: ownTask(asking) })).data.workMode).toBe(
      'ask',
    );
    const refusals = [
      await comment(asking, 'Too early'),
      await asking.call('hire_agent', { name: 'Nobody' }),
      await asking.call('set_task_monitor', { nextCheckAt: tomorrow() }),
    ];
    expect(refusals.map(codeOf)).toEqual(Array(3).fill([403, 'work_mode_denied']));
    expect(await commentsOf(asking)).toEqual([]);
  });

  it('lets a planning run write once the board has accepted its plan', async () => {
    const planning = await admit({ task: { workMode: 'planning' } });
    const task = `/issues/${planning.binding.taskId}`;
    expect(codeOf(await comment(planning, 'Too early'))).toEqual([403, 'work_mode_denied']);

    const plan = await paperclip.board('PUT', `${task}/documents/plan`, {
      format: 'markdown',
      body: '# Plan',
    });
    const target = { type: 'issue_document', key: 'plan', revisionId: plan.latestRevisionId };
    const asked = await paperclip.board('POST', `${task}/interactions`, {
      kind: 'request_confirmation',
      payload: { version: 1, prompt: 'Go?', target },
    });
    await paperclip.board('POST', `${task}/interactions/${asked.id}/accept`, {});
    await eventually(async () => (await comment(planning, 'Started')).status === 200);
    expect(await commentsOf(planning)).toEqual(['Started']);
  });

  it('refuses the next write, and a replay, of a run that was cancelled in Paperclip', async () => {
    const cancelled = await admit();
    await comment(cancelled, 'Before', 'before');
    await paperclip.board('POST', `/heartbeat-runs/${cancelled.runId}/cancel`, {});
    expect((await comment(cancelled, 'After')).body).toMatchObject({
      code: 'run_not_active',
      outcome: 'not_sent',
      detail: expect.stringContaining('cancelled'),
    });
    expect(codeOf(await comment(cancelled, 'Before', 'before'))).toEqual([403, 'run_not_active']);
    expect(await commentsOf(cancelled)).not.toContain('After');
  });

  it("keeps a skill test's scope through a mode change and a restart, until it is cancelled", async () => {
    const first = await admit({ task: { workMode: 'skill_test' } }, { workMode: 'skill_test' });
    const { companyId, taskId } = first.binding;
    const createIssue = (by: Runner) =>
      api(by, `POST ${COMPANY}/issues`, { body: { title: 'Out of scope' } });
    const outOfScope = { status: 403, data: { details: { scopedIssueId: taskId } } };
    expect(await createIssue(first)).toMatchObject(outOfScope);

    await paperclip.board('PATCH', `/issues/${taskId}`, { workMode: 'standard' });
    await hatchway.admin('PATCH', `/admin/v1/companies/${companyId}/tasks/${taskId}`, {
      workMode: 'standard',
    });
    const { runToken } = (await hatchway.admin('POST', `/admin/v1/runs/${first.runId}/restart`)).body;
    const restarted = new Runner(hatchway.url, first.runId, runToken, first.binding);
    expect(await createIssue(restarted)).toMatchObject(outOfScope);
    expect((await comment(restarted, 'In scope')).body.result.status).toBe(201);

    await paperclip.board('POST', `/heartbeat-runs/${first.runId}/cancel`, {});
    expect(codeOf(await comment(restarted, 'After'))).toEqual([403, 'run_not_active']);
  });

  describe('with a token handed over at admission', () => {
    let live: LiveRun;
    beforeAll(async () => void (live = await paperclip.startRun()));
    const admitWith = (token: string) => hatchway.admit({ ...live, hostTokens: { paperclip: token } });
    const keyOf = async (agentId: string) =>
      (await paperclip.board('POST', `/agents/${agentId}/keys`, { name: 'Key' })).token;

    it('acts as the agent whose API key it is', async () => {
      const { body } = await comment(await admitWith(await keyOf(live.agentId)), 'By key');
      expect(body.result.data).toMatchObject({ authorAgentId: live.agentId, createdByRunId: live.runId });
    });

    it("refuses another agent's key, and one that Paperclip does not know", async () => {
      for (const token of [await keyOf(runner.binding.agentId), 'not-a-key']) {
        const admitted = await admitWith(token);
        expect(codeOf(await comment(admitted, 'Not mine'))).toEqual([403, 'run_not_active']);
        expect(await commentsOf(admitted)).not.toContain('Not mine');
      }
    });
  });

  it("says so when a run was admitted under an id that is not Paperclip's", async () => {
    for (const [runId, detail] of [
      [undefined, 'no such run'],
      ['run-1', 'runId'],
    ]) {
      const { body } = await (
        await hatchway.admit({ ...runner.binding, runId })
      ).call('search_api', { query: 'tasks' });
      expect(body).toMatchObject({ code: 'run_not_active', detail: expect.stringContaining(detail!) });
    }
  });
});

describe('the catalog', () => {
  it('passes catalog check with no secret, though two rules are for later builds', async () => {
    const file = join(temporaryFolder(), 'hatchway.json');
    writeFileSync(file, JSON.stringify({ hosts: [hostSettings()] }));
    const { code, stdout } = await startCli(['catalog', 'check', '--config', file]).exited;
    expect([code, stdout]).toEqual([0, expect.stringMatching(/841 operations.* 0 warnings, 0 errors/)]);
  });
});
