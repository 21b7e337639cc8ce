import { randomUUID } from 'node:crypto';
import { type InProcessOptions, type Runner, startHatchway, temporaryFolder } from '../support/index.js';
import { scratchFolder } from '../workspaces/fixtures.js';
import { auditOf } from '../artifact-install/installs.js';
import { imageAnswer, redirectOpenAi, startOpenAi } from './openai-stand-in.js';

export const TOOL = 'generate_image';
export const KEY = 'sk-proj-stand-in-key';
export const ARGS = { prompt: 'A private lighthouse', size: '1024x1024', quality: 'medium', name: 'art.png' };
export const LIST_PRICE = '0.053';
export const USAGE_PRICE = '0.05278';

export type Studio = Awaited<ReturnType<typeof startStudio>>;
export type Artist = Awaited<ReturnType<Studio['admitArtist']>>;

/** Hatchway with a stand-in for OpenAI. */
export async function startStudio(options: InProcessOptions = {}) {
  const openAi = await startOpenAi();
  const roots = temporaryFolder();
  const route = { origin: openAi.url };
  const shared = {
    workspaces: { localRoots: [roots] },
    override: redirectOpenAi(() => route.origin),
    ...options,
  };
  const hatchway = await startHatchway(shared);

  /** A run that may generate images, with an agent, a connection and a workspace of its own. It resets the stand-in. */
  async function admitArtist({ binding = {}, connection = {} } = {}) {
    Object.assign(openAi, { handler: () => imageAnswer() }).requests.length = 0;
    route.origin = openAi.url;
    const [agentId, connectionId, root] = [randomUUID(), randomUUID(), scratchFolder(roots)];
    const created = await hatchway.admin('POST', '/admin/v1/companies/acme/connections', {
      ...{ id: connectionId, provider: 'openai', method: 'api_key', key: KEY },
      grant: { audience: ['ada'], agentIds: [agentId] },
      ...connection,
    });
    if (created.status !== 201) throw new Error(created.text);
    const runner: Runner = await hatchway.admit({
      ...{ agentId, connectionId, provider: 'codex', responsibleUserId: 'ada' },
      workspace: { type: 'local', root },
      ...binding,
    });
    return {
      runner,
      root,
      changeConnection: (method: string, path: string, body?: object) =>
        hatchway.admin(method, `/admin/v1/companies/acme/connections/${connectionId}${path}`, body),
      costs: async () => (await hatchway.admin('GET', `/admin/v1/cost-events?agentId=${agentId}`)).body.items,
      audit: () => auditOf(hatchway, runner, 'runner.image_generate'),
      agentStatus: async () =>
        (await hatchway.sql('SELECT status FROM runner_agents WHERE id = $1', [agentId]))[0].status,
    };
  }

  return {
    hatchway,
    openAi,
    roots,
    route,
    admitArtist,
    /** Another instance on the same database. */
    startPeer: () => startHatchway({ ...shared, databaseUrl: hatchway.databaseUrl }),
    close: () => Promise.all([hatchway.close(), openAi.close()]),
  };
}
