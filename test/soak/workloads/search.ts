import type { Workload } from '../world.js';

export const search: Workload = {
  name: 'search',
  weight: 6,
  mustSee: ['searches'],
  async step(agent) {
    const { result } = await agent.call('search_api', { query: 'create note' });
    agent.count('searches');
    agent.expect(result.results[0].operationId === 'POST /notes', 'A wrong ranking', result);
  },
};
