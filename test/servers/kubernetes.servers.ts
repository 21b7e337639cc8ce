import { kubernetes } from './kubernetes.js';
import { type Agent, startAgent } from './mcp.js';

const DEPLOYMENT = '/apis/apps/v1/namespaces/{namespace}/deployments/{name}';

const server = kubernetes();
let agent: Agent;
let namespace: string;

beforeAll(async () => {
  [agent, namespace] = await Promise.all([
    startAgent({ hosts: [server.settings] }),
    server.createNamespace(),
  ]);
});
afterAll(() => agent.close());

const patch = (name: string, more: object) =>
  agent.use('call_api', { operationId: `PATCH ${DEPLOYMENT}`, pathParams: { namespace, name }, ...more });
const stored = (name: string) =>
  server.api('GET', `/apis/apps/v1/namespaces/${namespace}/deployments/${name}`);
const withContainers = (...containers: object[]) => ({ spec: { template: { spec: { containers } } } });
const imagesOf = ({ spec }) => spec.template.spec.containers.map(({ image }) => image);

function apply(name: string, query: object = {}) {
  const labels = { app: name };
  const containers = [
    { name: 'app', image: 'app:1' },
    { name: 'sidecar', image: 'sidecar:1' },
  ];
  const spec = {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers } },
  };
  return patch(name, {
    contentType: 'application/apply-patch+yaml',
    query: { fieldManager: 'agent', ...query },
    body: { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec },
  });
}

it('signs in with the client certificate, and has every group of the v3 index', async () => {
  const review = await agent.use('call_api', {
    operationId: 'POST /apis/authentication.k8s.io/v1/selfsubjectreviews',
    body: { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' },
  });
  expect(review.data.status.userInfo.username).toBe('agent');
  const { results } = await agent.use('search_api', { query: 'create a cron job in a namespace' });
  expect(results.map(({ operationId }) => operationId)).toContain(
    'POST /apis/batch/v1/namespaces/{namespace}/cronjobs',
  );
});

it('applies a deployment, and patches one container of it', async () => {
  expect(await apply('web')).toMatchObject({ ok: true, status: 201 });
  const contentType = 'application/strategic-merge-patch+json';
  expect(
    (await patch('web', { contentType, body: withContainers({ name: 'app', image: 'app:2' }) })).ok,
  ).toBe(true);
  expect(imagesOf((await stored('web')).body)).toEqual(['app:2', 'sidecar:1']);
});

it('makes nothing in a dry run, and refuses one that is misspelt', async () => {
  expect(await apply('trial', { dryRun: 'All' })).toMatchObject({ ok: true, status: 201 });
  expect(await apply('trial', { dry_run: 'All' })).toMatchObject({ code: 'invalid_arguments' });
  expect((await stored('trial')).status).toBe(404);
});

it('says which patch format it chose, and shows the warning about a misspelt field', async () => {
  await apply('api');
  const result = await patch('api', { query: { dryRun: 'All' }, body: { spec: { replica: 3 } } });
  expect(result.headers.warning).toContain('unknown field \\"spec.replica\\"');
  expect(result.warnings.join()).toContain('merge-patch+json');
});
