import { runAgent } from '../../examples/agent-loop/agent.js';
import { openAiChat } from '../../examples/agent-loop/chat.js';
import { HatchwayClient } from '../../src/client/index.js';
import { type Hatchway, type Runner, startHatchway, startHost, type TestHost } from '../support/index.js';

let host: TestHost;
let model: TestHost;
let hatchway: Hatchway;
let runner: Runner;

beforeAll(async () => {
  [host, model] = [await startHost(['POST /projects', 'GET /users']), await startHost([])];
  hatchway = await startHatchway({ hosts: [host.settings] });
});
beforeEach(async () => {
  host.requests.length = model.requests.length = 0;
  runner = await hatchway.admit();
});
afterAll(() => Promise.all([hatchway.close(), host.close(), model.close()]));

// Every call has the same id, as with some real providers.
const calling = (name: string, args: object) => ({
  content: null,
  tool_calls: [{ id: 'call_0', type: 'function', function: { name, arguments: JSON.stringify(args) } }],
});

/** Runs the loop with a scripted model, each step of which sees the last message. */
function runWith(step: (turn: number, last: string) => object | Promise<object>) {
  model.handler = async ({ body }) => {
    const message = await step(
      model.requests.length - 1,
      JSON.parse(body.toString()).messages.at(-1).content,
    );
    return { choices: [{ message: { role: 'assistant', ...message } }] };
  };
  const client = new HatchwayClient({ url: hatchway.url, runToken: runner.token });
  return runAgent(client, openAiChat(model.url, 'scripted'), 'Create two projects');
}

const statusOfRun = async () => (await hatchway.admin('GET', `/admin/v1/runs/${runner.runId}`)).body.status;

it('searches, mends a refused call, writes and ends the run', async () => {
  const script = [
    () => calling('search_api', { query: 'create project' }),
    (last) => calling('call_api', { operationId: JSON.parse(last).result.results[0].operationId, name: 'A' }),
    (last) => calling('call_api', { operationId: 'POST /projects', body: { after: JSON.parse(last).code } }),
    (last) =>
      calling('call_api', {
        operationId: 'POST /projects',
        body: { after: JSON.parse(last).result.outcome },
      }),
    () => ({ content: 'Done.' }),
  ];
  expect(await runWith((turn, last) => script[turn](last))).toBe('Done.');

  expect(host.requests.map(({ body }) => JSON.parse(body.toString()).after)).toEqual([
    'invalid_arguments',
    'completed',
  ]);
  expect(JSON.parse(model.requests[0].body.toString()).tools[0].function.name).toBe('search_api');
  expect(await statusOfRun()).toBe('succeeded');
});

it('stops when the run is stopped', async () => {
  const running = runWith(async () => {
    await hatchway.admin('POST', `/admin/v1/runs/${runner.runId}/stop`);
    return calling('call_api', { operationId: 'POST /projects', body: {} });
  });
  await expect(running).rejects.toMatchObject({ code: 'run_not_active' });
  expect([model.requests.length, host.requests.length]).toEqual([1, 0]);
});

it('fails the run of a model that never finishes', async () => {
  await expect(runWith(() => calling('search_api', { query: 'users' }))).rejects.toThrow('30 turns');
  expect(await statusOfRun()).toBe('failed');
});
