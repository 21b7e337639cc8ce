import type { Runner } from '../support/index.js';
import { holdAnswers, LIST, refusal, useService } from '../support/service.js';
import { answerJson, bodyOf, keptOf, PATHS, runScript, script, writtenAt } from './support.js';

const service = useService(() => ({}), PATHS);
let runner: Runner;
let created: number;
beforeEach(async () => {
  runner = await service.hatchway.admit({ responsibleUserId: 'ada' });
  created = 0;
  service.host.handler = ({ method }) => ({ id: method === 'POST' ? ++created : created });
});

const writing = (numbers: number[], then = '') =>
  `const ids = []; for (const n of [${numbers}]) ids.push((await write({ n })).id); ${then}; return ids;`;
const FAIL = 'throw new Error("Mistake")';
const resume = (scriptId: string, code: string, by = runner) =>
  by.result('run_script', script(code, scriptId));
const written = () => writtenAt(service.host).map(({ n }) => n);

it('skips each write as often as the earlier script completed it, and reads afresh', async () => {
  const { scriptId } = await runScript(runner, writing([1, 2, 2], FAIL));
  const result = await resume(scriptId, writing([2, 1, 2, 3, 2], 'ids.push((await read()).id)'));
  expect(result).toMatchObject({
    value: [2, 1, 3, 4, 5, 5],
    counts: { reads: 1, writes: 2 },
    skippedWrites: 3,
    warnings: [expect.stringContaining('skipped 3 writes')],
  });
  expect(written()).toEqual([1, 2, 2, 3, 2]);
});

it('does not let corrected code change the same thing again, unless it is fresh', async () => {
  const raising = (n: number, then = '') => `await api.put('/items/1', { n: ${n} }); ${then}`;
  const { scriptId } = await runScript(runner, raising(20, FAIL));
  expect(await runScript(runner, raising(30))).toMatchObject({
    error: 'script_conflict',
    message: expect.stringContaining(scriptId),
  });
  expect(service.host.requests).toHaveLength(1);
  await runner.result('run_script', { code: raising(30), fresh: true });
  expect((await runScript(runner, raising(40))).state).toBe('completed');
  expect(service.host.requests).toHaveLength(3);
});

it('warns if a POST goes where one of an unfinished script went', async () => {
  const { scriptId } = await runScript(runner, writing([1], FAIL));
  expect(await runScript(runner, writing([2]))).toMatchObject({
    state: 'completed',
    warnings: [expect.stringContaining(scriptId)],
  });
});

it('goes by the bytes of a write, and not by the spelling of its arguments', async () => {
  const { scriptId } = await runScript(runner, `await write({ a: 1, b: 2 }); ${FAIL}`);
  const spelt = (body: string) =>
    resume(scriptId, `await api.call({ body: '${body}', operationId: "post /items", query: {} })`);
  expect((await spelt('{"b":2,"a":1}')).error).toBe('script_conflict');
  expect((await spelt('{"a":1,"b":2}')).skippedWrites).toBe(1);
  expect(writtenAt(service.host)).toHaveLength(1);
});

it('sends again a write that the host rejected', async () => {
  service.host.handler = (request, response) =>
    bodyOf(request).n === 2 ? answerJson(response, 409, '{}') : {};
  const { scriptId } = await runScript(runner, writing([1, 2]));
  service.host.handler = () => ({});
  expect((await resume(scriptId, writing([1, 2]))).state).toBe('completed');
  expect(written()).toEqual([1, 2, 2]);
});

it('knows the writes of every attempt, whichever of them is resumed', async () => {
  const first = await runScript(runner, writing([1], FAIL));
  const second = await resume(first.scriptId, writing([1, 2], FAIL));
  const broken = await resume(second.scriptId, 'return (');
  await resume(broken.scriptId, writing([1, 2, 3], FAIL));
  expect((await resume(first.scriptId, writing([1, 2, 3, 4]))).value).toEqual([1, 2, 3, 4]);
  expect(written()).toEqual([1, 2, 3, 4]);
});

it('lets a script that wrote nothing be resumed, or simply sent again', async () => {
  const { scriptId } = await runScript(runner, FAIL);
  expect((await runScript(runner, FAIL)).state).toBe('failed');
  expect((await resume(scriptId, writing([1]))).value).toEqual([1]);
});

it('refuses the same code under a new call id until the script has been completed', async () => {
  const code = writing([1], 'if ((await read()).id === 1) throw new Error("Not yet")');
  const { scriptId } = await runScript(runner, code);
  const reply = await runner.call('run_script', script(code));
  expect([refusal(reply), reply.body.scriptId, reply.body.outcome]).toEqual([
    '409 script_unfinished',
    scriptId,
    'not_sent',
  ]);

  expect((await runScript(await service.hatchway.admit(), code)).state).toBe('completed');
  expect((await resume(scriptId, code)).value).toEqual([1]);
  expect((await keptOf(service.hatchway, runner)).parts).toBe(0);
  expect((await runScript(runner, code)).value).toEqual([3]);
});

it('is open to a later run of the same task, agent and user, and to nobody else', async () => {
  const { admit, admin } = service.hatchway;
  const { scriptId } = await runScript(runner, writing([1], FAIL));
  await admin('POST', `/admin/v1/runs/${runner.runId}/stop`);
  const { binding } = runner;
  const attempt = async (by: Runner, id = scriptId) =>
    refusal(await by.call('run_script', script(writing([1]), id)));
  for (const other of [
    { responsibleUserId: 'bob' },
    { responsibleUserId: undefined },
    { taskId: 'other' },
    { companyId: 'other' },
  ])
    expect(await attempt(await admit({ ...binding, ...other }))).toBe('404 script_not_found');

  const later = await admit(binding);
  expect(await attempt(later, 'no-such-script')).toBe('404 script_not_found');
  expect((await resume(scriptId.toUpperCase(), writing([1, 2]), later)).value).toEqual([1, 2]);

  await admin('PATCH', `/admin/v1/companies/acme/tasks/${binding.taskId}`, { assigneeAgentId: 'agent-2' });
  expect(await attempt(await admit({ ...binding, agentId: 'agent-2' }))).toBe('404 script_not_found');
  expect(written()).toEqual([1, 2]);
});

it('refuses to resume a script whose run was deleted, since its receipts are gone', async () => {
  const first = await runScript(runner, writing([1], FAIL));
  const later = await service.hatchway.admit(runner.binding);
  const { scriptId } = await resume(first.scriptId, writing([1, 2], FAIL), later);
  await service.hatchway.admin('DELETE', `/admin/v1/runs/${runner.runId}`);
  expect(refusal(await later.call('run_script', script(writing([1, 2]), scriptId)))).toBe(
    '404 script_not_found',
  );
});

it('runs one resumption at a time', async () => {
  const { scriptId } = await runScript(runner, writing([1], FAIL));
  const held = holdAnswers(service.host, 'GET');
  const args = script(`await read(); ${writing([1, 2])}`, scriptId);
  const first = runner.result('run_script', args);
  await held.arrived();
  expect(refusal(await runner.call('run_script', args))).toBe('409 call_in_progress');
  held.release();
  await first;
  expect(written()).toEqual([1, 2]);
});

it('repeats a write of unknown outcome only after the model itself has read the host', async () => {
  service.host.handler = (request, response) => (bodyOf(request)?.n === 2 ? response.destroy() : {});
  const { scriptId, state } = await runScript(runner, writing([1, 2]));
  expect(state).toBe('unknown');
  const code = `await read(); for await (const item of api.items({ operationId: "GET /items" })); ${writing([1, 2])}`;
  service.host.handler = () => [];
  expect((await resume(scriptId, code)).call.result.code).toBe('inspection_required');
  expect(written()).toEqual([1, 2]);

  await runner.result('call_api', LIST);
  expect((await resume(scriptId, code)).state).toBe('completed');
  expect(written()).toEqual([1, 2, 2]);
});
