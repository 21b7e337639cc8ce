import { creationOf } from '../host.js';
import type { Workload } from '../world.js';
import { read } from './read.js';

/** An earlier call again, under its own id and in its own run. */
export const replay: Workload = {
  name: 'replay',
  weight: 8,
  mustSee: ['replays'],
  async step(agent, dice, id) {
    const first = dice.oneOf(agent.world.history.receiptedIn(agent.run.binding.taskId));
    if (!first) return read.step(agent, dice, id);
    const { replayed, result } = await agent.call('call_api', creationOf(first.note), first.call);
    const { recorded = true, ...told } = first.result;
    const isSame =
      JSON.stringify(result) === JSON.stringify(told) || (!recorded && result.outcome === 'unknown');
    agent.count('replays');
    agent.expect(replayed && isSame, 'A replay differs', { told, replayed, result });
  },
};
