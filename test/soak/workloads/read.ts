import type { Agent } from '../agent.js';
import { FATES, type Note } from '../host.js';
import type { Workload } from '../world.js';

export const read: Workload = {
  name: 'read',
  weight: 24,
  mustSee: ['read: completed'],
  async step(agent, dice, id) {
    const result = await readNote(agent, { host: 'plain', id, fate: dice.weighted(FATES) });
    agent.tally('read', result);
    if (result.ok) agent.expect(result.data.id === id, 'A wrong answer', result);
  },
};

/** Looks at the host until it says whether the note is there, as an agent must after `unknown`. */
export async function exists(agent: Agent, note: Note): Promise<boolean> {
  await agent.world.host.caughtUp();
  const result = await readNote(agent, { ...note, fate: 'answered' });
  return result.ok ? result.data.exists : exists(agent, note);
}

async function readNote(agent: Agent, { host, id, fate }: Note) {
  const args = { operationId: 'GET /notes/{id}', host, pathParams: { id }, query: { fate } };
  return (await agent.call('call_api', args)).result;
}
