import { create, LIST, refusal, useService } from '../support/service.js';

const service = useService((host) => ({
  hosts: [{ ...host.settings, rules: [{ match: 'PUT /items/locked', deny: true }] }],
}));
const remove = (id: string, query?: object) => ({
  operationId: 'DELETE /items/{id}',
  pathParams: { id },
  query,
});
const targets = async (query: string) =>
  (await service.hatchway.admin('GET', `/admin/v1/writes?${query}`)).body.items.map(({ target }) => target);

test('the list of writes says who changed what, is filtered and paged, and outlives a deleted run', async () => {
  const { admin, admit } = service.hatchway;
  const first = await admit({ responsibleUserId: 'user-1' });
  const second = await admit({ companyId: 'globex', agentId: 'agent-2' });
  await first.result('call_api', remove('prod', { dryRun: 'All' }), 'dry');
  await first.result('call_api', LIST);
  service.host.handler = (_request, response) => response.writeHead(502).end();
  await first.result('call_api', remove('prod'));
  await second.result('call_api', create());
  await admin('DELETE', `/admin/v1/runs/${first.runId}`);

  const ofFirst = ['DELETE /items/prod', 'DELETE /items/prod?dryRun=All'];
  const { items } = (await admin('GET', '/admin/v1/writes?companyId=acme')).body;
  expect(items).toMatchObject([
    { target: ofFirst[0], outcome: 'unknown', status: 502 },
    {
      target: ofFirst[1],
      outcome: 'completed',
      agentId: 'agent-1',
      responsibleUserId: 'user-1',
      approvedBy: null,
      callId: 'dry',
    },
  ]);
  expect(await targets('userId=user-1')).toEqual(ofFirst);
  expect(await targets('agentId=agent-2&host=api')).toEqual(['POST /items']);
  expect(await targets('host=other')).toEqual([]);
  expect(await targets('operationId=DELETE /items/{id}&outcome=completed')).toEqual([ofFirst[1]]);
  expect(await targets(`since=${items[0].createdAt}&until=2999-01-01`)).toEqual(['POST /items', ofFirst[0]]);
  expect(await targets('until=2020-01-01T00:00:00+02:00')).toEqual([]);
  const { nextCursor } = (await admin('GET', '/admin/v1/writes?limit=1')).body;
  expect(await targets(`cursor=${nextCursor}`)).toEqual(ofFirst);
  expect(refusal(await admin('GET', '/admin/v1/writes?since=yesterday'))).toBe('400 invalid_arguments');
});

test("a refused call's event names the operation that was tried", async () => {
  const { admin, admit } = service.hatchway;
  const runner = await admit();
  await runner.call('call_api', { operationId: 'put  /items/{id}', pathParams: { id: 'locked' } });
  await admin('POST', `/admin/v1/runs/${runner.runId}/stop`);
  await runner.call('call_api', remove('prod'));
  expect((await admin('GET', `/admin/v1/runs/${runner.runId}/events`)).body.items).toMatchObject([
    { code: 'operation_denied', apiOperationId: 'PUT /items/{id}' },
    { code: 'run_not_active', apiOperationId: 'DELETE /items/{id}' },
  ]);
});
