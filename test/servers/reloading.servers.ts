import { eventually, type Runner, spawnHatchway } from '../support/index.js';
import { kubernetes } from './kubernetes.js';

const GROUP = 'reloading.example.com';
const WIDGETS = `/apis/${GROUP}/v1/namespaces/{namespace}/widgets`;
const CONFIG_MAPS = '/api/v1/namespaces/{namespace}/configmaps';
const DEFINITION = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `widgets.${GROUP}` },
  spec: {
    group: GROUP,
    scope: 'Namespaced',
    names: { plural: 'widgets', kind: 'Widget' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
};

const server = kubernetes();

it('makes a new custom resource callable on every process with one reload, while no call fails', async () => {
  const pathParams = { namespace: await server.createNamespace() };
  const options = { hosts: [server.settings], limits: { receiptsPerRun: 1e6, requestsPerMinute: 1e6 } };
  const first = await spawnHatchway(options);
  const { databaseUrl } = first;
  const processes = [
    first,
    ...(await Promise.all([1, 2].map(() => spawnHatchway({ ...options, databaseUrl })))),
  ];
  const runs = await Promise.all(processes.map(({ admit }) => admit()));
  const make = (run: Runner, path: string, body: object) =>
    run.call('call_api', { operationId: `POST ${path}`, pathParams, body });
  const widget = (run: Runner) =>
    make(run, WIDGETS, { apiVersion: `${GROUP}/v1`, kind: 'Widget', metadata: { name: `of-${run.runId}` } });

  let isLoading = true;
  const statuses: unknown[] = [];
  const load = [...runs, ...runs].map(async (run, worker) => {
    for (let round = 0; isLoading; round++) {
      const { body } = await make(run, CONFIG_MAPS, { metadata: { name: `map-${worker}-${round}` } });
      statuses.push(body.result?.status ?? body);
    }
  });
  try {
    expect(
      (await server.api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', DEFINITION))
        .status,
    ).toBe(201);
    await eventually(async () => (await server.api('GET', '/openapi/v3')).text.includes(GROUP));
    for (const run of runs) expect((await widget(run)).body.code).toBe('unknown_operation');

    const before = statuses.length;
    const { status, body } = await first.admin('POST', '/admin/v1/hosts/kubernetes/reload');
    expect([status, body.warning]).toEqual([200, undefined]);
    expect(statuses.length).toBeGreaterThan(before);
    for (const run of runs) expect((await widget(run)).body.result.status).toBe(201);
  } finally {
    isLoading = false;
    await Promise.allSettled(load);
    await Promise.all(processes.map(({ close }) => close()));
  }
  await Promise.all(load);
  expect(statuses.filter((status) => status !== 201)).toEqual([]);
  const stored = (path: string) => server.api('GET', path.replace('{namespace}', pathParams.namespace));
  expect((await stored(CONFIG_MAPS)).body.items).toHaveLength(statuses.length);
  expect((await stored(WIDGETS)).body.items).toHaveLength(runs.length);
}, 300_000);
