import type { Agent, Result } from '../agent.js';
import type { Dice } from '../dice.js';
import { exportOf } from '../host.js';
import type { Workload } from '../world.js';
import { read } from './read.js';

type Reading = (agent: Agent, artifact: Agent['artifacts'][0], dice: Dice) => Promise<[boolean, Result]>;

/** Reading an artifact may fail only because the janitor has deleted it. */
export const artifactRead: Workload = {
  name: 'read of an artifact',
  weight: 8,
  mustSee: ['pages and queries of artifacts'],
  async step(agent, dice, id) {
    const { deleted } = agent.world.janitor;
    const artifact = dice.oneOf(agent.artifacts.filter(({ artifactId }) => !deleted.has(artifactId)));
    if (!artifact) return read.step(agent, dice, id);
    const reading = (dice.chance(50) ? page : query)(agent, artifact, dice);
    const [isRight, result] = await reading.catch((error) => [false, error.problem ?? String(error)]);
    agent.count('pages and queries of artifacts');
    agent.expect(isRight || deleted.has(artifact.artifactId), 'An artifact reads wrongly', result);
  },
};

const page: Reading = async (agent, { artifactId, id, rows }, dice) => {
  const whole = exportOf(id, rows);
  const offsetBytes = dice.between(0, whole.length);
  const { result } = await agent.call('call_api', {
    operationId: 'GET /api/assets/{assetId}/content',
    pathParams: { assetId: artifactId },
    responseText: { offsetBytes, limitBytes: 500 },
  });
  return [result.data === whole.slice(offsetBytes, offsetBytes + 500), result];
};

const query: Reading = async (agent, { artifactId, id, rows }) => {
  const { result } = await agent.call('query_artifact', { artifactId, where: { row: rows - 1 } });
  return [result.matched === 1 && result.items[0].text.startsWith(`${id}.`), result];
};
