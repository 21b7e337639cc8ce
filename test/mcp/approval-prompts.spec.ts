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
import { useService } from '../support/service.js';
import { ERAS } from './fixtures.js';

const service = useService((host) => ({ hosts: [{ ...host.settings, approve: ['deletes'] }] }));

const envOf = () => ({
  DATABASE_URL: service.hatchway.databaseUrl,
  HATCHWAY_ADMIN_TOKEN: ADMIN_TOKEN,
  HATCHWAY_SECRET_KEY: '5e'.repeat(32),
  HATCHWAY_DATA_DIR: service.hatchway.dataDir,
  USER: 'operator',
});

function stdio() {
  const { settings, url } = service.host;
  const args = [
    built('src/cli/main.ts'),
    'mcp',
    '--openapi',
    settings.openapi,
    '--base-url',
    url,
    '--approve',
    'deletes',
  ];
  return new StdioClientTransport({
    command: process.execPath,
    args,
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
    expect(service.host.requests).toHaveLength(1);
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
    ['a refusal to answer', { action: 'decline' }, 'approval_denied'],
  ])('%s sends nothing', async (_name, answer, code) => {
    answers.push(answer);
    expect((await mcp.call('call_api', remove(2))).code).toBe(code);
    expect([answers, service.host.requests]).toEqual([[], []]);
  });

  test('a script is shown, and goes on after one answer', async () => {
    const code = `await api.call({ operationId: 'POST /items', body: {} });
      for (const id of [3, 4, 5]) await api.call({ operationId: 'DELETE /items/{id}', pathParams: { id } });`;
    answers.push({ action: 'accept', content: { approve: true, uses: 3 } });
    expect(await mcp.call('run_script', { code })).toMatchObject({ state: 'completed' });
    expect(mcp.questions.at(-1)!.message).toContain(code);
    expect(service.host.requests.map(({ url }) => url)).toEqual([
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

test.each(ERAS)('over HTTP in the revision %j, the client is never asked', async (era) => {
  const { url, token } = await service.hatchway.admit();
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const yes = { action: 'accept', content: { approve: true } } as const;
  const mcp = await open(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }), era, [
    yes,
  ]);
  const { code } = await mcp.call('call_api', remove()).finally(mcp.close);
  expect([code, mcp.questions, service.host.requests]).toEqual(['approval_required', [], []]);
});
