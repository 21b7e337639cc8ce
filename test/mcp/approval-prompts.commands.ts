import {
  Client,
  type ElicitRequest,
  type ElicitResult,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { remove } from '../approvals/support.js';
import { ADMIN_TOKEN, built, startCli, temporaryFolder } from '../support/index.js';
import { useService, writesAt } from '../support/service.js';
import { ERAS } from './fixtures.js';

const service = useService((host) => ({ hosts: [{ ...host.settings, approve: ['deletes'] }] }));

const envOf = () => ({
  DATABASE_URL: service.hatchway.databaseUrl,
  HATCHWAY_ADMIN_TOKEN: ADMIN_TOKEN,
  HATCHWAY_SECRET_KEY: '5e'.repeat(32),
  HATCHWAY_DATA_DIR: service.hatchway.dataDir,
  USER: 'operator',
});

function mcpArguments() {
  const { settings, url } = service.host;
  return ['mcp', '--openapi', settings.openapi, '--base-url', url, '--approve', 'deletes'];
}

function stdio() {
  return new StdioClientTransport({
    command: process.execPath,
    args: [built('src/cli/main.ts'), ...mcpArguments()],
    env: envOf(),
    cwd: temporaryFolder(),
    stderr: 'ignore',
  });
}

/** The official client, whose user gives `answers` in turn. Without them it cannot elicit. */
async function open(transport: Transport, mode: (typeof ERAS)[number], answers?: ElicitResult[]) {
  const capabilities = answers && { elicitation: { form: {} } };
  const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation: { mode } });
  const questions: ElicitRequest['params'][] = [];
  if (answers)
    client.setRequestHandler(
      'elicitation/create',
      ({ params }) => (questions.push(params), answers.shift()!),
    );
  await client.connect(transport);
  const call = async (name: string, args: object) =>
    JSON.parse(
      ((await client.callTool({ name, arguments: { ...args } })).content[0] as { text: string }).text,
    );
  return { call, questions, close: () => client.close() };
}

describe.each(ERAS)('over stdio in the revision %j', (era) => {
  const answers: ElicitResult[] = [];
  let mcp: Awaited<ReturnType<typeof open>>;
  beforeAll(async () => {
    mcp = await open(stdio(), era, answers);
  });
  afterAll(() => mcp.close());

  test('the user is asked at once, and a yes sends the request', async () => {
    answers.push({ action: 'accept', content: { approve: true } });
    expect(await mcp.call('call_api', { ...remove(1), body: { why: 'a\u202eb' } })).toMatchObject({
      outcome: 'completed',
    });
    expect(mcp.questions.at(-1)).toMatchObject({
      message: expect.stringMatching(/DELETE http:.*\/items\/1.*a<U\+202E>b/s),
      requestedSchema: { required: ['approve'], properties: { approve: { type: 'boolean' } } },
    });
    expect(writesAt(service.host)).toHaveLength(1);
    expect((await service.hatchway.admin('GET', '/admin/v1/writes?limit=1')).body.items[0].approvedBy).toBe(
      'local:operator',
    );
  });

  test.each<[string, ElicitResult, string]>([
    ['an empty acceptance', { action: 'accept', content: {} }, 'approval_required'],
    ['an acceptance with no content', { action: 'accept' }, 'approval_required'],
    ['a yes that is only text', { action: 'accept', content: { approve: 'true' } }, 'approval_required'],
    ['a cancellation', { action: 'cancel' }, 'approval_required'],
    ['a no', { action: 'accept', content: { approve: false, reason: 'Not today.' } }, 'approval_denied'],
    ['a refusal to answer', { action: 'decline' }, 'approval_required'],
  ])('%s sends nothing', async (_name, answer, code) => {
    answers.push(answer);
    expect((await mcp.call('call_api', remove(2))).code).toBe(code);
    expect([answers, writesAt(service.host)]).toEqual([[], []]);
  });

  test('a question that is declined leaves the approval to be decided elsewhere', async () => {
    answers.push({ action: 'decline' });
    const { approvalId, detail } = await mcp.call('call_api', remove(6));
    expect(detail).toMatch(new RegExp(`still pending.*hatchway approvals approve ${approvalId}`));
    await service.hatchway.admin('POST', `/admin/v1/approvals/${approvalId}/approve`, {});
    expect((await mcp.call('call_api', remove(6))).ok).toBe(true);
    expect(writesAt(service.host).map(({ url }) => url)).toEqual(['/items/6']);
  });

  test('a question shows the fields that follow a long one', async () => {
    answers.push({ action: 'cancel' });
    await mcp.call('call_api', {
      ...remove(7),
      body: { html: '<p>Hi</p>'.repeat(600), to: 'all@example.com' },
    });
    expect(mcp.questions.at(-1)!.message).toMatch(
      /<p>Hi.*3400 characters not shown.*"to": "all@example.com"/s,
    );
  });

  test.each<[string, ElicitResult, RegExp]>([
    ['dismissed', { action: 'cancel' }, /still pending/],
    ['denied', { action: 'accept', content: { approve: false } }, /Stop, and tell your user/],
  ])(
    'a script that wrote before its question was %s says so to both sides',
    async (name, answer, guidance) => {
      answers.push(answer);
      const code = `await api.post('/items', { name: '${name}' }); await api.delete('/items/${name}');`;
      const result = await mcp.call('run_script', { code });
      expect(writesAt(service.host).map(({ url }) => url)).toEqual(['/items']);
      expect(mcp.questions.at(-1)!.message).toContain('already sent 1 write');
      expect(result.guidance).toMatch(guidance);
      expect([result.counts.writes, result.replayed]).toEqual([1, undefined]);
      expect(String(result.warnings)).not.toContain('No write was sent');
    },
  );

  test('a script is shown, and goes on after one answer', async () => {
    const code = `await api.call({ operationId: 'POST /items', body: {} });
      for (const id of [3, 4, 5]) await api.call({ operationId: 'DELETE /items/{id}', pathParams: { id } });`;
    answers.push({ action: 'accept', content: { approve: true, uses: 3 } });
    expect(await mcp.call('run_script', { code })).toMatchObject({ state: 'completed' });
    expect(mcp.questions.at(-1)!.message).toContain(code);
    expect(writesAt(service.host).map(({ url }) => url)).toEqual([
      '/items',
      '/items/3',
      '/items/4',
      '/items/5',
    ]);
  });
});

test('a stdio client that cannot ask is told the command, which decides', async () => {
  const hatchway = async (...args: string[]) => (await startCli(args, { env: envOf() }).exited).stdout;
  const mcp = await open(stdio(), 'legacy');
  try {
    const { approvalId, detail } = await mcp.call('call_api', remove(9));
    expect(detail).toContain(`hatchway approvals approve ${approvalId}`);
    expect(await hatchway('approvals')).toMatch(
      new RegExp(`${approvalId} +pending .*DELETE http://\\S+/items/9`),
    );
    await hatchway('approvals', 'approve', approvalId);
    expect((await mcp.call('call_api', remove(9))).ok).toBe(true);
    expect(await hatchway('writes', '--limit', '1')).toMatch(
      /local:operator +completed +api +DELETE \/items\/9/,
    );
  } finally {
    await mcp.close();
  }
});

test('a question that the client fails to put, or can no longer answer, leaves the call held', async () => {
  const mcp = startCli(mcpArguments(), { env: envOf(), cwd: temporaryFolder() });
  const send = (message: object) => mcp.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const ask = (id: number) =>
    send({ id, method: 'tools/call', params: { name: 'call_api', arguments: remove(id) } });
  const params = {
    protocolVersion: '2025-11-25',
    capabilities: { elicitation: {} },
    clientInfo: { name: 't', version: '1' },
  };
  send({ id: 1, method: 'initialize', params });
  ask(21);
  const [question] = await mcp.printed(/.*items\/21.*/);
  send({ id: JSON.parse(question).id, error: { code: -32603, message: 'There is no terminal.' } });
  ask(22);
  await mcp.printed(/items\/22/);
  ask(23);
  mcp.stdin.end();

  const { code, stdout } = await mcp.exited;
  const refusals = stdout.split('\n').filter((line) => line.includes('approval_required'));
  expect(refusals.map((line) => JSON.parse(line).id).sort()).toEqual([21, 22, 23]);
  expect([code, writesAt(service.host)]).toEqual([0, []]);
});

test.each(ERAS)('over HTTP in the revision %j, the client is never asked', async (era) => {
  const { url, token } = await service.hatchway.admit();
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const yes = { action: 'accept', content: { approve: true } } as const;
  const mcp = await open(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }), era, [
    yes,
  ]);
  const { code } = await mcp.call('call_api', remove()).finally(mcp.close);
  expect([code, mcp.questions, writesAt(service.host)]).toEqual(['approval_required', [], []]);
});
