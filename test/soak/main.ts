// npm run soak [-- --size small|full|long] [--seed TEXT]
import { Command, Option } from 'commander';
import { setTimeout as delay } from 'node:timers/promises';
import { MIB } from '../../config/index.js';
import { built, eventually } from '../support/index.js';
import { Agent } from './agent.js';
import { Balancer } from './balancer.js';
import { checkCoverage, checkStorage, checkUsage, watchQuotas } from './checks.js';
import { Dice } from './dice.js';
import { KILL, scheduleOf } from './faults.js';
import { Findings } from './findings.js';
import { Fleet, type Usage } from './fleet.js';
import { History } from './history.js';
import { startSoakHost } from './host.js';
import { Janitor } from './janitor.js';
import { searchWhatIsStored } from './leaks.js';
import { type Size, SIZES } from './plan.js';
import { startPostgres } from './postgres.js';
import { startStore } from './store.js';
import { Traffic } from './traffic.js';
import { APPROVAL_RULE } from './workloads/approval.js';
import { WORKLOADS } from './workloads/index.js';
import type { World } from './world.js';

const MEASUREMENTS = 4;

const options = new Command('npm run soak --')
  .description(
    'Mixed calls through three processes, while processes, PostgreSQL, its links and the host fail.',
  )
  .addOption(
    new Option('--size <size>', 'small takes under two minutes, and long about forty')
      .choices(Object.keys(SIZES))
      .default('full'),
  )
  .option('--seed <text>', 'chooses the calls and the faults, though not their timing', '1')
  .parse()
  .opts<{ size: keyof typeof SIZES; seed: string }>();

const size: Size = SIZES[options.size];
const say = (line: string) => console.log(`${process.uptime().toFixed(1).padStart(7)} s  ${line}`);

const findings = new Findings();
const program = built('test/support/serve-bundled.js');
const balancer = new Balancer(findings, new Dice(`${options.seed} balancer`));
const [postgres, host, store] = await Promise.all([
  startPostgres(),
  startSoakHost(),
  startStore(findings),
  balancer.listen(),
]);
const settings = {
  publicUrl: balancer.url,
  hosts: [
    ...host.settings.map((shared) => ({ ...shared, rules: [APPROVAL_RULE] })),
    host.personal,
    ...store.settings,
  ],
};
host.provider.beforeAnswering = () => findings.count('tokens refreshed');
const fleet = new Fleet({ program, settings, env: host.env, databaseUrl: postgres.url }, balancer, findings);
const [history, janitor] = [new History(postgres.url, findings), new Janitor(balancer.url, findings)];
const workloads = WORKLOADS.map((one) => ({ ...one, weight: size.weights?.[one.name] ?? one.weight }));
const world: World = {
  balancer,
  findings,
  fleet,
  history,
  host,
  janitor,
  postgres,
  store,
  workloads,
};

let isComplete = true;
try {
  await Promise.race([soak(), failAfter(size.minutes), failOnSignal()]);
} catch (error) {
  isComplete = false;
  findings.check('No 500, crash or hang', false, `The soak did not finish. ${error}`);
}
// After the processes have ended, so that a write which leaves late is counted too.
await fleet.close('SIGKILL');
history.judgeWrites(host, { isComplete });
store.judgeWhatIsLeft();
if (isComplete) checkCoverage(world);
findings.check('No refresh token is used twice', host.provider.reuses === 0, 'Uses', host.provider.reuses);
console.log(`\n${findings.report()}`);
await Promise.all([host.close(), store.close(), postgres.close()]);
process.exit(findings.allHeld ? 0 : 1);

async function soak() {
  const { runs, steps, kills, restarts, stalls } = size;
  say(`${runs} agents, ${steps} steps, ${kills} kills, ${restarts} restarts of PostgreSQL, ${stalls} stalls`);
  await fleet.start();
  const agents: Agent[] = [];
  for (let at = 0; at < runs; at++) {
    const binding = {
      companyId: `company-${at % size.companies}`,
      agentId: `agent-${at}`,
      responsibleUserId: `person-${at}`,
    };
    agents.push(new Agent(await fleet.survivor.admit(binding), world));
  }

  const stopWatching = watchQuotas(postgres.url, findings);
  const usage = await direct(new Traffic(agents, steps, options.seed));
  (await stopWatching()).forEach(say);

  checkUsage(usage, findings);
  await eventually(async () => !(await history.hasPendingReceipts()));
  await history.judgeReceipts();
  await history.judgeApprovals();
  await searchWhatIsStored(findings, fleet.dataDir, postgres.url);
  await checkStorage(world);
  balancer.close();
  await fleet.close('SIGTERM');
  say('finished');
}

/** Splits the steps into one round for each fault, and strikes early in the round. */
async function direct(traffic: Traffic) {
  const dice = new Dice(`${options.seed} faults`);
  const schedule = scheduleOf(size);
  const usage: Usage[] = [];

  for (const [round, { fault, turn }] of schedule.entries()) {
    const victim = 1 + (round % 2);
    // A process that is still starting would give up on a database that does not answer.
    await fleet.ready(fault === KILL ? victim : undefined);
    const share = (round + 1) / schedule.length;
    const [from, to] = [traffic.allowed, Math.round(size.steps * share)];
    const strikeAt = from + ((to - from) * dice.between(15, 50)) / 100;
    traffic.allowUpTo(to);
    await traffic.until(() => traffic.done >= strikeAt && (balancer.isBusy(victim) || traffic.done === to));
    say(`${fault.name}, at step ${traffic.done} and call ${findings.countOf('calls')}`);
    findings.count(`fault: ${fault.name}`);
    await fault.strike(world, turn, victim);

    if (share * MEASUREMENTS < usage.length + 1) continue;
    await traffic.until(() => traffic.done === to);
    await janitor.idle();
    const now = await fleet.measure();
    usage.push(now);
    const [live, resident] = [now.liveBytes, now.rssBytes].map((bytes) => (bytes / MIB).toFixed(1));
    say(`the survivor has ${live} MiB live, ${resident} MiB resident, ${now.descriptors} descriptors`);
  }
  await fleet.ready();
  return usage;
}

async function failAfter(minutes: number) {
  await delay(minutes * 60_000);
  throw new Error(`It took more than ${minutes} minutes.`);
}

function failOnSignal() {
  return new Promise((_resolve, reject) => process.once('SIGINT', reject).once('SIGTERM', reject));
}
