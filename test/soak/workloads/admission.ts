import { randomUUID } from 'node:crypto';
import { adminOf, eventually } from '../../support/index.js';
import type { Workload } from '../world.js';

/** The task goes on in a new run. A control plane that gets no answer asks again under the same run id. */
export const admission: Workload = {
  name: 'new run',
  weight: 1,
  mustSee: ['runs admitted under load'],
  async step(agent) {
    const { admit } = adminOf(agent.world.balancer.url);
    const binding = { ...agent.run.binding, runId: randomUUID() };
    agent.run = await eventually(() => admit(binding).catch(() => undefined), 120_000);
    agent.count('runs admitted under load');
  },
};
