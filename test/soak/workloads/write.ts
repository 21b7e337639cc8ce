import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { HatchwayError } from '../../../src/client/index.js';
import type { Agent, Result } from '../agent.js';
import { creationOf, FATES, type Note } from '../host.js';
import type { Workload } from '../world.js';
import { exists } from './read.js';

const LONGEST_THOUGHT_MS = 600;
const MAX_SENDS = 4;
const BLOCKED = { outcome: 'unknown', isBlocked: true };

/** After `unknown` the model first retries blindly, then looks at the host, and sends again if the note is not there. */
export const write: Workload = {
  name: 'write',
  weight: 38,
  mustSee: [
    'write: completed',
    'write: unknown, api_transport_failure',
    'write: unknown, api_outcome_unknown',
    'blind retries refused',
    'writes sent again after a read showed no effect',
  ],
  async step(agent, dice, id) {
    const note: Note = { id, host: dice.chance(25) ? 'slow-tls' : 'plain', fate: dice.weighted(FATES) };
    let result = await send(agent, note, { copies: dice.chance(10) ? 2 : 1 });
    for (let sends = 1; sends < MAX_SENDS && result.outcome === 'unknown'; sends++) {
      await delay(dice.between(0, LONGEST_THOUGHT_MS));
      await retryBlindly(agent, note);
      if (await exists(agent, note)) return;
      agent.count('writes sent again after a read showed no effect');
      result = await sendAgain(agent, note);
    }
  },
};

/** It may be sent only if the earlier attempt has since proved to have had no effect. */
async function retryBlindly(agent: Agent, note: Note) {
  const { host, findings } = agent.world;
  const hadEffect = host.isApplied(note.id);
  const result = await sendAgain(agent, note);
  if (result.isBlocked) findings.count('blind retries refused');
  else findings.check('No write is duplicated', !hadEffect, 'A blind retry was sent', { note, result });
}

/**
 * It waits for its answer. A refusal uses up no call id, so a copy that was left behind in a paused process
 * would be a new call when that process wakes, and no gateway could tell it from one that the agent means.
 */
function sendAgain(agent: Agent, note: Note): Promise<Result> {
  return send(agent, note, { waits: true }).catch((error: HatchwayError) => {
    if (!['inspection_required', 'call_in_progress'].includes(error.code)) throw error;
    return BLOCKED;
  });
}

/** One call id, repeated while it is `not_sent`. Several copies are a runner that lost patience. */
async function send(agent: Agent, note: Note, { copies = 1, waits = false }): Promise<Result> {
  const call = { run: agent.run, callId: randomUUID() };
  const post = async () => (await agent.call('call_api', creationOf(note), { ...call, waits })).result;
  for (;;) {
    const results: Result[] = await Promise.all(Array.from({ length: copies }, post));
    // The runner believes the copy that knows most.
    const result =
      results.find(({ outcome }) => outcome === 'completed' || outcome === 'rejected') ??
      results.find(({ outcome }) => outcome === 'unknown');
    agent.tally('write', result ?? results[0]);
    if (!result) continue;
    if (result.recorded === false) agent.count('writes answered with recorded: false');
    agent.world.history.add({ note, call, result });
    return result;
  }
}
