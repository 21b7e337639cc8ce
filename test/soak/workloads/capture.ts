import { createHash } from 'node:crypto';
import { exportOf, FATES } from '../host.js';
import type { Workload } from '../world.js';

export const capture: Workload = {
  name: 'capture',
  weight: 12,
  mustSee: [
    'capture: completed',
    'capture: read_failed, api_response_company_storage_limit',
    'snapshots deleted under load',
  ],
  async step(agent, dice, id) {
    const rows = dice.chance(25) ? dice.between(1, 100) : dice.between(250, 1200);
    // Slow ones hold their slot long enough for others to want it.
    const fate = dice.weighted({ ...FATES, slow: FATES.answered });
    const args = {
      operationId: 'GET /exports/{id}',
      host: 'plain',
      pathParams: { id },
      query: { rows, fate },
    };
    const { result } = await agent.call('save_api_response', args);
    agent.tally('capture', result);
    if (result.error === 'api_response_company_storage_limit')
      agent.world.janitor.call(agent.run.binding.companyId);
    if (!result.ok) return;
    const { artifactId, sha256 } = result.artifact;
    const expected = createHash('sha256').update(exportOf(id, rows)).digest('hex');
    agent.expect(sha256 === expected, 'A snapshot has other bytes', result.artifact);
    agent.artifacts.push({ artifactId, id, rows });
  },
};
