import { gitea } from './gitea.js';
import { type Agent, startAgent } from './mcp.js';

const server = gitea();
let agent: Agent;
let pathParams: { owner: string; repo: string };

beforeAll(async () => {
  [agent, pathParams] = await Promise.all([
    startAgent({ hosts: [server.settings] }, server.env),
    server.createRepository(),
  ]);
});
afterAll(() => agent.close());

it('opens an issue', async () => {
  const operationId = 'POST /repos/{owner}/{repo}/issues';
  const result = await agent.use('call_api', { operationId, pathParams, body: { title: 'First' } });
  expect(result).toMatchObject({ ok: true, status: 201 });
  const issues = await server.api('GET', `/repos/${pathParams.owner}/${pathParams.repo}/issues`);
  expect(issues.body).toMatchObject([{ title: 'First' }]);
});
