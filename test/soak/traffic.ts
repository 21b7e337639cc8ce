import { EventEmitter, once } from 'node:events';
import type { Agent } from './agent.js';
import { Dice } from './dice.js';

/** Hands steps to the agents, but only as many as it is allowed, so that the calls cannot outrun the faults. */
export class Traffic {
  allowed = 0;
  done = 0;
  private begun = 0;
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(
    agents: Agent[],
    private readonly steps: number,
    private readonly seed: string,
  ) {
    for (const agent of agents) void this.drive(agent);
  }

  allowUpTo(step: number) {
    this.allowed = step;
    this.changes.emit('allowed');
  }

  async until(holds: () => boolean) {
    while (!holds()) await once(this.changes, 'done');
  }

  private async drive(agent: Agent) {
    while (this.begun < this.steps) {
      if (this.begun < this.allowed) {
        const id = `step-${this.begun++}`;
        await agent.step(id, new Dice(`${this.seed} ${id}`));
        this.done++;
        this.changes.emit('done');
      } else {
        await once(this.changes, 'allowed');
      }
    }
  }
}
