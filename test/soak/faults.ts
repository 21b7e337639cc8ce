import { setTimeout as delay } from 'node:timers/promises';
import { SLOTS } from './fleet.js';
import { LIMITS, OUTAGE_MS, SHORT_PAUSE_MS, type Size } from './plan.js';
import type { World } from './world.js';

export interface Fault {
  name: string;
  /** `turn` counts this fault's earlier strikes, and picks its variant. It resolves when the fault is over. */
  strike(world: World, turn: number, victim: number): Promise<void>;
}

const HEALTH_CHECK_MS = 400;
const GATHER_MS = 1000;
const LOCKS = [
  'runner_runs IN ACCESS EXCLUSIVE MODE',
  'runner_receipts IN EXCLUSIVE MODE',
  'runner_audit IN ACCESS EXCLUSIVE MODE',
  'runner_api_response_reservations IN ACCESS EXCLUSIVE MODE',
  'runner_receipts IN ACCESS EXCLUSIVE MODE',
];

export const KILL: Fault = {
  name: 'kill -9',
  async strike({ fleet, balancer, findings }, _turn, victim) {
    if (balancer.isBusy(victim)) findings.count('kills with calls in flight');
    await fleet.kill(victim);
  },
};

const RESTART: Fault = {
  name: 'restart of PostgreSQL',
  strike: ({ postgres }, turn) =>
    postgres.restart({ abruptly: turn % 2 === 0, downMs: turn % 3 === 0 ? LIMITS.leaseMs : 0 }),
};

const STALLS: Fault[] = [
  {
    name: 'database links held as a transaction begins',
    async strike({ fleet }) {
      const holding = SLOTS.map((slot) =>
        Promise.race([
          fleet.links[slot].holdAt(/START TRANSACTION|BEGIN/),
          beginAdmission(fleet.member(slot)),
        ]),
      );
      await Promise.all(holding);
      for (const link of fleet.links) link.hold();
      await delay(OUTAGE_MS);
      for (const link of fleet.links) link.mend();
    },
  },
  {
    name: 'process paused',
    async strike(world, turn, victim) {
      const { pid } = world.fleet.member(victim);
      // Writes gather in their handshakes, so that the process is likely to be paused with a receipt but nothing sent.
      await world.host.holdHandshakesUntil(delay(GATHER_MS).then(() => process.kill(pid, 'SIGSTOP')));
      await failOver(world, victim, turn % 2 === 0 ? SHORT_PAUSE_MS : OUTAGE_MS);
      process.kill(pid, 'SIGCONT');
    },
  },
  {
    name: 'table locked',
    strike: ({ postgres, fleet }, turn) =>
      postgres.whileLocking(LOCKS[turn % LOCKS.length], async () => {
        for (const slot of SLOTS) void beginAdmission(fleet.member(slot));
        await delay(OUTAGE_MS);
      }),
  },
  {
    name: 'database link delayed',
    async strike({ fleet }, turn, victim) {
      // First one process's round trips outlast every time-out. Then everyone's take most of a lease.
      const [links, eachWayMs] =
        turn % 2 === 0 ? [[fleet.links[victim]], OUTAGE_MS / 2] : [fleet.links, LIMITS.leaseMs / 3];
      for (const link of links) link.delay(eachWayMs);
      await delay(OUTAGE_MS);
      for (const link of links) link.mend();
    },
  },
  {
    name: 'database link black-holed',
    async strike(world, _turn, victim) {
      world.fleet.links[victim].blackHole();
      await failOver(world, victim, OUTAGE_MS);
      world.fleet.links[victim].mend();
    },
  },
];

/** A size's faults in order, with each kind spread evenly over the soak. */
export function scheduleOf({ kills, restarts, stalls }: Size): { fault: Fault; turn: number }[] {
  const spread = (count: number, kinds: Fault[]) =>
    Array.from({ length: count }, (_, at) => ({
      fault: kinds[at % kinds.length],
      turn: Math.floor(at / kinds.length),
      position: (at + 0.5) / count,
    }));
  return [...spread(kills, [KILL]), ...spread(restarts, [RESTART]), ...spread(stalls, STALLS)].sort(
    (one, other) => one.position - other.position,
  );
}

/** The balancer soon notices that a process is stuck, and sends its work to the others until the time is up. */
async function failOver({ balancer }: World, slot: number, durationMs: number) {
  await delay(HEALTH_CHECK_MS);
  balancer.withdraw(slot);
  await delay(durationMs - HEALTH_CHECK_MS);
  balancer.restore(slot);
}

/** An admission is a transaction, so a fault can catch it half done. Whether it succeeds does not matter. */
function beginAdmission({ admit }: ReturnType<World['fleet']['member']>) {
  return admit({ companyId: 'company-0', agentId: 'newcomer' }).catch(() => undefined);
}
