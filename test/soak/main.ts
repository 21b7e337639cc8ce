// npm run soak [-- --size small] [-- --seed TEXT]
import { setTimeout as delay } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { MIB } from '../../config/index.js';
import { temporaryFolder } from '../support/index.js';
import { Agent } from './agent.js';
import {
  checkCoverage,
  checkReceipts,
  checkStorage,
  checkUsage,
  checkWrites,
  watchQuotas,
} from './checks.js';
import { Findings } from './findings.js';
import { Fleet, type Usage } from './fleet.js';
import { startSoakHost } from './host.js';
import { Janitor } from './janitor.js';
import { Dice, LIMITS, SIZES } from './plan.js';
import { startPostgres } from './postgres.js';
import { Traffic } from './traffic.js';

const MEASUREMENTS = 4;

const options = new Command('npm run soak --')
  .description('Mixed calls through three processes, while processes, PostgreSQL and the host fail.')
  .addOption(
    new Option('--size <size>', 'small takes about a minute').choices(Object.keys(SIZES)).default('full'),
  )
  .option('--seed <text>', 'chooses the calls and the faults, though not their timing', '1')
  .parse()
  .opts<{ size: keyof typeof SIZES; seed: string }>();

const size = SIZES[options.size];
const startedAt = Date.now();
const say = (line: string) =>
  console.log(`${String(Math.round((Date.now() - startedAt) / 1000)).padStart(5)} s  ${line}`);

const findings = new Findings();
const [postgres, host] = await Promise.all([startPostgres(), startSoakHost()]);
const fleet = new Fleet(
  { hosts: [host.settings], limits: LIMITS, databaseUrl: postgres.url, dataDir: temporaryFolder() },
  findings,
  new Dice(`${options.seed} proxy`),
);

try {
  await Promise.race([soak(), failAfter(size.minutes), failOnSignal()]);
} catch (error) {
  findings.check('No 500, crash or hang', false, `The soak did not finish. ${error}`);
}
await fleet.close('SIGKILL');
await Promise.all([host.close(), postgres.close()]);
console.log(`\n${findings.report()}`);
process.exit(findings.allHeld ? 0 : 1);

async function soak() {
  say(`${size.runs} runs, ${size.steps} steps, ${size.kills} kills, ${size.restarts} restarts of PostgreSQL`);
  await fleet.start();
  const janitor = new Janitor(fleet.url, findings);
  const agents: Agent[] = [];
  for (let at = 0; at < size.runs; at++) {
    const run = await fleet.survivor.admit({
      companyId: `company-${at % size.companies}`,
      agentId: `agent-${at}`,
    });
    agents.push(new Agent(run, { url: fleet.url, host, janitor, findings }));
  }

  const stopWatching = watchQuotas(postgres.url, findings);
  const usage = await direct(new Traffic(agents, size.steps, options.seed), janitor);
  (await stopWatching()).forEach(say);

  const attempts = agents.flatMap((agent) => agent.attempts);
  checkWrites(attempts, host, findings);
  checkUsage(usage, findings);
  checkCoverage(findings);
  await checkReceipts(attempts, fleet.survivor, findings);
  await checkStorage(fleet.survivor, findings);
  await fleet.close('SIGTERM');
  say('finished');
}

/** Splits the steps into rounds, and strikes once in the middle of each. */
async function direct(traffic: Traffic, janitor: Janitor) {
  const dice = new Dice(`${options.seed} faults`);
  const rounds = size.kills + size.restarts;
  const usage: Usage[] = [];
  let [kills, restarts] = [0, 0];

  for (let round = 1; round <= rounds; round++) {
    const isRestart = (round + 1) % (rounds / size.restarts) === 0;
    const victim = 1 + (kills % 2);
    // A process that is still starting would give up on a database that is down.
    await fleet.ready(isRestart ? undefined : victim);
    const [from, to] = [traffic.allowed, Math.round((size.steps * round) / rounds)];
    const strikeAt = from + ((to - from) * dice.between(15, 50)) / 100;
    traffic.allowUpTo(to);
    await traffic.until(() => traffic.done >= strikeAt && (fleet.isBusy(victim) || traffic.done === to));

    if (isRestart) {
      const [abruptly, outlastsLeases] = [restarts % 2 === 0, restarts % 3 === 0];
      await postgres.restart({ abruptly, downMs: outlastsLeases ? LIMITS.leaseMs : 0 });
      findings.count(`restarts of PostgreSQL, ${abruptly ? 'abrupt' : 'clean'}`);
      restarts++;
    } else {
      await fleet.kill(victim);
      kills++;
    }

    if (round % (rounds / MEASUREMENTS) !== 0) continue;
    await traffic.until(() => traffic.done === to);
    await janitor.idle();
    const now = await fleet.measure();
    usage.push(now);
    const [live, resident] = [now.liveBytes, now.rssBytes].map((bytes) => (bytes / MIB).toFixed(1));
    say(
      `${to} steps; the survivor has ${live} MiB live, ${resident} MiB resident, ${now.descriptors} descriptors`,
    );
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
