import { setTimeout as delay } from 'node:timers/promises';
import { creationOf, type Note } from '../host.js';
import { askAgain, connect, ERAS } from '../mcp-client.js';
import type { Workload } from '../world.js';

const THOUGHT_MS = 300;

/** An MCP client cancels a script while the host works on the second of its three writes. The model then sends the same code. */
export const cancelledScript: Workload = {
  name: 'script over MCP',
  weight: 1,
  mustSee: ['scripts cancelled', 'cancelled scripts that stopped, and then went on to their end'],
  async step(agent, dice, id) {
    const { findings, host, history } = agent.world;
    const notes = (['answered', 'held', 'answered'] as const).map((fate, at): Note => ({
      id: `${id}-${at}`,
      host: 'plain',
      fate,
    }));
    const args = {
      code: `for (const call of ${JSON.stringify(notes.map(creationOf))}) await api.call(call);`,
    };
    for (const note of notes) history.add({ note, result: { outcome: 'unknown' } });
    const era = dice.oneOf([...ERAS])!;
    const hold = host.hold(notes[1].id);
    const first = await connect(agent, era);
    const isCancelled = await Promise.race([
      hold.arrived.then(() => true),
      first.call(args, 'run_script').then(() => false),
    ]);
    if (isCancelled) await first.cancel();
    hold.release();

    if (isCancelled) {
      agent.count('scripts cancelled');
      await delay(THOUGHT_MS);
      const hasStopped = !host.isApplied(notes[2].id);
      const second = await connect(agent, era);
      const result = await askAgain(() => second.call(args, 'run_script'));
      await second.hangUp();
      agent.count(`cancelled script asked again: ${result.code ?? result.state}`);
      if (result.code === 'call_interrupted') agent.count(`interrupted again: ${result.detail}`);
      if (result.state === 'completed') {
        const isSent = notes.every((note) => host.isApplied(note.id));
        findings.check('No write is reported and not sent', isSent, 'By a cancelled script', { id, result });
        if (hasStopped) agent.count('cancelled scripts that stopped, and then went on to their end');
      }
    }
    await first.hangUp();
  },
};
