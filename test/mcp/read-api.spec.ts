import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { Runner } from '../support/index.js';
import { create, LIST, OPERATIONS, useService } from '../support/service.js';
import { connect, type McpClient } from './fixtures.js';

const service = useService(
  (host) => ({
    hosts: [
      { ...host.settings, rules: [{ match: 'POST /search', read: true }] },
      { ...host.settings, name: 'notes', rules: [{ match: 'PUT /items/*', modes: ['ask'] }] },
    ],
  }),
  [...OPERATIONS, 'POST /search'],
);

const clients: McpClient[] = [];
afterEach(() => Promise.all(clients.splice(0).map((mcp) => mcp.close())));

async function open(binding: object = {}): Promise<{ mcp: McpClient; runner: Runner }> {
  const runner = await service.hatchway.admit({ hosts: ['api'], ...binding });
  const requestInit = { headers: { authorization: `Bearer ${runner.token}` } };
  const mcp = await connect(new StreamableHTTPClientTransport(new URL(`${runner.url}/mcp`), { requestInit }));
  clients.push(mcp);
  return { mcp, runner };
}

test('read_api reads as call_api does, also by a POST that a rule calls a read', async () => {
  const { mcp } = await open();
  service.host.handler = () => ({ items: [{ id: 1, name: 'one' }], total: 1 });
  const args = { ...LIST, select: ['id'], pages: 5 };
  const { body } = await mcp.call('read_api', args);
  expect(body).toMatchObject({ data: [{ id: 1 }], pagination: { hasMore: false } });
  expect(body).toEqual((await mcp.call('call_api', args)).body);
  expect((await mcp.call('read_api', { operationId: 'POST /search', body: {} })).body.ok).toBe(true);
});

test('read_api refuses a write, with or without a key, and sends nothing', async () => {
  const { mcp } = await open();
  for (const more of [{}, { idempotencyKey: 'k' }, { pages: 2 }]) {
    const { body, isError } = await mcp.call('read_api', { ...create(), ...more });
    expect([isError, body.code, body.detail]).toEqual([
      true,
      'invalid_arguments',
      expect.stringContaining('Use call_api'),
    ]);
  }
  expect(service.host.requests).toEqual([]);
});

test('read_api is an API tool, and is listed over MCP alone', async () => {
  const { mcp, runner } = await open();
  expect(await mcp.toolNames()).toContain('read_api');
  expect((await runner.request('GET', '/runner/v1/tools')).text).not.toContain('read_api');
  expect((await (await open({ apiTools: false })).mcp.call('read_api', LIST)).body.code).toBe(
    'tools_disabled',
  );
});

test.each([
  [{ workMode: 'ask' }, []],
  [{ workMode: 'ask', hosts: ['api', 'notes'] }, ['call_api', 'run_script']],
  [{ workMode: 'planning' }, ['call_api', 'run_script']],
])('for a run with %j, the tools without readOnlyHint are %j', async (binding, names) => {
  const { tools } = await (await open(binding)).mcp.client.listTools();
  const writing = tools.filter(
    ({ annotations }) => !annotations!.readOnlyHint || annotations!.destructiveHint,
  );
  expect(writing.map(({ name }) => name)).toEqual(names);
});
