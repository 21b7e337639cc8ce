import { eventually } from '../support/index.js';
import { figures, metered, plainly } from './jobs.js';
import { kubernetes } from './kubernetes.js';
import { type Agent, startAgent } from './mcp.js';

const CONFIG_MAPS = 2000;
const LIST_CONFIG_MAPS = 'GET /api/v1/namespaces/{namespace}/configmaps';

describe('Kubernetes', () => {
  const server = kubernetes();
  const names = Array.from({ length: CONFIG_MAPS }, (_, n) => `cm-${String(n).padStart(4, '0')}`);
  let agent: Agent;
  let namespace: string;

  beforeAll(async () => {
    const settings = { ...server.settings, openapi: `${server.url}/openapi/v3/api/v1` };
    [agent, namespace] = await Promise.all([startAgent({ hosts: [settings] }), server.createNamespace()]);
    const left = names.values();
    const create = async () => {
      for (const name of left)
        await server.api('POST', `/api/v1/namespaces/${namespace}/configmaps`, {
          metadata: { name },
          data: { phase: 'new' },
        });
    };
    await Promise.all(Array.from({ length: 8 }, create));
  }, 240_000);
  afterAll(() => agent.close());

  it('lists the names of 2,000 ConfigMaps', async () => {
    const { use, bytes } = metered(agent, 'List 2,000 names', 'one');
    const code = `
      const names = [];
      const list = { operationId: "${LIST_CONFIG_MAPS}", pathParams: { namespace: "${namespace}" }, query: { limit: 500 } };
      for await (const { metadata } of api.items(list)) names.push(metadata.name);
      return names;`;
    const { value } = await use('run_script', { code });
    expect(value).toEqual(names);
    expect(bytes()).toBeLessThan(JSON.stringify(names).length + 300);
  });

  plainly('lists them with plain calls', async () => {
    const { page } = metered(agent, 'List 2,000 names', 'plain');
    for (let next: object | undefined = {}; next;) {
      const list = {
        operationId: LIST_CONFIG_MAPS,
        pathParams: { namespace },
        query: { limit: 500, ...next },
      };
      next = (await page(list, ['metadata.name'], '/items')).pagination?.next;
    }
  });

  it('waits for a field to change', async () => {
    const { use, bytes } = metered(agent, 'Wait for a field', 'one');
    const path = (name: string) => `/api/v1/namespaces/${namespace}/configmaps/${name}`;
    // The script marks its fifth look, and only then is the field changed.
    const code = `
      const at = (name) => ({ pathParams: { namespace: "${namespace}", name } });
      for (let looks = 1; ; looks++) {
        const { data } = await api.call({ operationId: "${LIST_CONFIG_MAPS}/{name}", ...at("${names[0]}") });
        if (data.data.phase !== "new") return data.data.phase;
        if (looks === 5) await api.call({ operationId: "DELETE /api/v1/namespaces/{namespace}/configmaps/{name}", ...at("${names[1]}") });
        await sleep(100);
      }`;
    const waiting = use('run_script', { code });
    await eventually(async () => (await server.api('GET', path(names[1]))).status === 404);
    await server.api('PUT', path(names[0]), { metadata: { name: names[0] }, data: { phase: 'ready' } });
    const { value, counts } = await waiting;
    expect([value, counts.reads > 5, bytes() < 2000]).toEqual(['ready', true, true]);
    figures['Wait for a field']['plain calls'] = counts.reads;
    figures['Wait for a field']['plain bytes'] =
      counts.reads *
      Buffer.byteLength(
        (
          await agent.call('call_api', {
            operationId: `${LIST_CONFIG_MAPS}/{name}`,
            pathParams: { namespace, name: names[0] },
          })
        ).text,
      );
  });
});
