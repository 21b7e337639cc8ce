import { createDatabase, startHatchway, startHost, type TestHost } from '../support/index.js';
import { create, forget, holdAnswers, LIST, OPERATIONS, refusal } from '../support/service.js';

const API_TOOLS = ['search_api', 'call_api', 'save_api_response', 'query_artifact'];

let host: TestHost;
let databaseUrl: string;
beforeAll(async () => {
  [host, databaseUrl] = await Promise.all([startHost(OPERATIONS), createDatabase()]);
});
beforeEach(() => forget(host));
afterAll(() => host.close());

/** Lists and calls as a new run, and says whether the API tools were there. Both ways must agree. */
async function policyUnder(flag: string | undefined, companyIds: string | undefined, binding = {}) {
  const env = {
    PAPERCLIP_RUNNER_API_TOOLS_ENABLED: flag,
    PAPERCLIP_RUNNER_API_TOOLS_COMPANY_IDS: companyIds,
  };
  const hatchway = await startHatchway({ hosts: [host.settings], databaseUrl, env });
  try {
    const runner = await hatchway.admit(binding);
    const listed = (await runner.request('GET', '/runner/v1/tools')).body.tools.map(({ name }) => name);
    const isOn = listed.includes('call_api');
    for (const tool of API_TOOLS) {
      const reply = await runner.call(tool, tool === 'call_api' ? create() : {});
      expect(listed.includes(tool)).toBe(isOn);
      expect(refusal(reply) === '403 tools_disabled' && reply.body.outcome === 'not_sent').toBe(!isOn);
    }
    expect(host.requests).toHaveLength(isOn ? 1 : 0);
    return { isOn, warns: hatchway.settings.warnings.length > 0 };
  } finally {
    await hatchway.close();
  }
}

test.each([
  [undefined, true, false],
  ['true', true, false],
  ['false', false, false],
  ['', false, true],
  ['TRUE', false, true],
  [' true', false, true],
  ['1', false, true],
])('the flag %j: on %s, warns %s', async (flag, isOn, warns) => {
  expect(await policyUnder(flag, undefined)).toEqual({ isOn, warns });
});

test.each([
  [undefined, 'acme', true],
  [undefined, ' globex , acme ,', true],
  [undefined, '', false],
  [undefined, ' , ', false],
  [undefined, 'ACME,acme-2,acm,*', false],
  ['true', 'globex', false],
  ['false', 'acme', false],
])('the flag %j with the companies %j: on %s', async (flag, companyIds, isOn) => {
  expect(await policyUnder(flag, companyIds)).toEqual({ isOn, warns: false });
});

test.each([
  ['true', false],
  ['false', true],
])('a binding only narrows: the flag %j with apiTools %s is off', async (flag, apiTools) => {
  expect((await policyUnder(flag, undefined, { apiTools })).isOn).toBe(false);
});

describe('the last check, while a credential is being fetched', () => {
  const stop = (runner) => ['POST', `/admin/v1/runs/${runner.runId}/stop`];
  const ask = (runner) => [
    'PATCH',
    `/admin/v1/companies/acme/tasks/${runner.binding.taskId}`,
    { workMode: 'ask' },
  ];

  test.each([
    ['a write of a stopped run', create(), stop, '403 run_not_active'],
    ['a read of a stopped run', LIST, stop, '403 run_not_active'],
    ['a write of a task switched to Ask', create(), ask, '403 work_mode_denied'],
  ])('refuses %s', async (_name, args, change, expected) => {
    const issuer = await startHost([]);
    const held = holdAnswers(issuer);
    const hold = issuer.handler;
    issuer.handler = async (...request) => (await hold(...request), { access_token: 'issued-token' });
    const auth = {
      type: 'oauth2-client-credentials',
      tokenUrl: issuer.url,
      clientIdEnv: 'ID',
      clientSecretEnv: 'ID',
    };
    const hatchway = await startHatchway({
      hosts: [{ ...host.settings, auth }],
      databaseUrl,
      env: { ID: 'client' },
    });
    try {
      const runner = await hatchway.admit();
      const call = runner.call('call_api', args);
      await held.arrived();
      await hatchway.admin(...(change(runner) as [string, string]));
      held.release();
      const reply = await call;
      expect([refusal(reply), reply.body.outcome]).toEqual([expected, 'not_sent']);
      expect(host.requests).toEqual([]);
    } finally {
      await Promise.all([hatchway.close(), issuer.close()]);
    }
  });
});
