import { Injectable, Module } from '@nestjs/common';
import {
  type CheckedRequest,
  Problem,
  type RequestCheck,
  RequestCheckProvider,
  type Run,
} from '../../src/index.js';
import { create, LIST, refusal, useService } from '../support/service.js';

let check: (request: CheckedRequest, run: Run) => void | Promise<void>;

@Injectable()
@RequestCheckProvider()
class TestCheck implements RequestCheck {
  check(request: CheckedRequest, run: Run) {
    return check(request, run);
  }
}

@Module({ providers: [TestCheck] })
class CheckModule {}

const service = useService((host) => ({
  hosts: [{ ...host.settings, auth: { type: 'api-key', in: 'query', name: 'key', valueEnv: 'KEY' } }],
  env: { KEY: 'the-hosts-own-key' },
  imports: [CheckModule],
}));

test('an application sees a request as it will be sent, without the credential', async () => {
  const seen: unknown[] = [];
  check = (request, { agentId }) => void seen.push(request, agentId);
  const runner = await service.hatchway.admit();
  const args = {
    operationId: 'PUT /items/{id}',
    pathParams: { id: 'a b' },
    query: { force: 1 },
    body: '{"n":1}',
  };
  await runner.result('call_api', args);

  expect(seen).toEqual([
    {
      tool: 'call_api',
      host: 'api',
      operationId: 'PUT /items/{id}',
      isWrite: true,
      method: 'PUT',
      url: `${service.host.url}/items/a%20b?force=1`,
      pathParams: { id: 'a b' },
      headers: expect.any(Object),
      contentType: 'application/json',
      body: { n: 1 },
    },
    'agent-1',
  ]);
  expect(JSON.stringify(seen)).not.toContain('the-hosts-own-key');
  expect(service.host.requests).toHaveLength(1);
});

test.each([
  ['a write', create()],
  ['a read', LIST],
])('it can refuse %s, which sends nothing and leaves the call id free', async (_name, args) => {
  const runner = await service.hatchway.admit();
  check = () => Promise.reject(new Problem(403, 'change_freeze', 'Wait until Monday.'));
  const refused = await runner.call('call_api', args, 'id');
  expect([refusal(refused), refused.body.outcome]).toEqual(['403 change_freeze', 'not_sent']);

  check = () => Promise.reject(new Error('The check has a fault.'));
  expect(refusal(await runner.call('call_api', args, 'id'))).toBe('500 internal_error');
  expect(service.host.requests).toEqual([]);

  check = () => undefined;
  expect((await runner.result('call_api', args, 'id')).ok).toBe(true);
});

test.each([
  ['a write', create()],
  ['a read', LIST],
])('%s does not leave if its run was stopped during the check', async (_name, args) => {
  check = async (_request, { runId }) =>
    void (await service.hatchway.admin('POST', `/admin/v1/runs/${runId}/stop`));
  const reply = await (await service.hatchway.admit()).call('call_api', args);
  expect([refusal(reply), service.host.requests]).toEqual(['403 run_not_active', []]);
});
