import { once } from 'node:events';
import { Agent, createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { built, type HatchwayProcess, type Options, spawnHatchway } from '../support/index.js';
import type { Findings } from './findings.js';
import type { Dice } from './plan.js';

export interface Usage {
  liveBytes: number;
  rssBytes: number;
  descriptors: number;
}

interface Member {
  process: HatchwayProcess;
  inFlight: number;
}

const PROCESSES = 3;
const LOST_REPLIES_PERCENT = 3;
const IDLE_CONNECTIONS_GONE_MS = 1500;

/** Three processes behind a round-robin proxy. The first is never killed, so that a leak has time to show in it. */
export class Fleet {
  private readonly members: (Member | undefined)[] = [];
  private readonly starts: Promise<void>[] = [];
  private readonly agent = new Agent({ keepAlive: true });
  private readonly proxy = createServer((incoming, outgoing) => this.relay(incoming, outgoing));
  private turn = 0;
  private probes = 0;

  constructor(
    private readonly options: Options,
    private readonly findings: Findings,
    private readonly dice: Dice,
  ) {}

  get url() {
    return `http://127.0.0.1:${(this.proxy.address() as AddressInfo).port}`;
  }

  get survivor() {
    return this.members[0]!.process;
  }

  async start() {
    for (let slot = 0; slot < PROCESSES; slot++) this.launch(slot);
    await Promise.all([this.ready(), once(this.proxy.listen(0, '127.0.0.1'), 'listening')]);
  }

  /** Waits for one slot's process, or for all. */
  ready(slot?: number) {
    return Promise.all(slot === undefined ? this.starts : [this.starts[slot]]);
  }

  isBusy(slot: number) {
    return Boolean(this.members[slot]?.inFlight);
  }

  /** `kill -9`. Its replacement starts in the background. */
  async kill(slot: number) {
    this.findings.count(this.isBusy(slot) ? 'kill -9 with calls in flight' : 'kill -9 while idle');
    await this.retire(slot, 'SIGKILL');
    this.launch(slot);
  }

  /** What the survivor holds on to while no call runs. */
  async measure(): Promise<Usage> {
    this.agent.destroy();
    await delay(IDLE_CONNECTIONS_GONE_MS);
    process.kill(this.survivor.pid, 'SIGUSR2');
    const [, usage] = await this.survivor.printed(new RegExp(`probe ${++this.probes} (.*)\n`));
    return JSON.parse(usage);
  }

  async close(signal: NodeJS.Signals) {
    this.proxy.close().closeAllConnections();
    await Promise.allSettled(this.starts);
    await Promise.all(this.members.map((_, slot) => this.retire(slot, signal)));
  }

  private launch(slot: number) {
    const nodeOptions = ['--expose-gc', '--import', built('test/soak/probe.ts')];
    this.starts[slot] = spawnHatchway({ ...this.options, nodeOptions }).then((started) => {
      const member = (this.members[slot] = { process: started, inFlight: 0 });
      void started.exited.then(({ stderr }) => {
        if (this.members[slot] !== member) return;
        this.findings.check('No 500, crash or hang', false, 'A process ended by itself', stderr.slice(-700));
        this.members[slot] = undefined;
      });
    });
    // Whoever next waits for this slot gets the failure.
    this.starts[slot].catch(() => undefined);
  }

  private async retire(slot: number, signal: NodeJS.Signals) {
    const member = this.members[slot];
    if (!member) return;
    this.members[slot] = undefined;
    const { code, stderr } = await member.process.kill(signal);
    const faults = stderr
      .split('\n')
      .filter((line) => /Unexpected error|listener failed|Warning:/.test(line));
    for (const line of faults) this.findings.check('No 500, crash or hang', false, 'Logged', line);
    if (signal === 'SIGTERM') this.findings.check('No 500, crash or hang', code === 0, 'Exit code', code);
  }

  private relay(incoming: IncomingMessage, outgoing: ServerResponse) {
    const up = this.members.filter((member) => member !== undefined);
    const member = up[this.turn++ % up.length];
    if (!member) return void outgoing.destroy();
    const { method, headers, url } = incoming;
    this.findings.count('requests through the proxy');
    member.inFlight++;
    const upstream = request(member.process.url + url, { method, headers, agent: this.agent }, (reply) => {
      const status = reply.statusCode!;
      this.findings.check('No 500, crash or hang', status !== 500, `500 from ${method} ${url}`);
      if (status === 503) this.findings.count('requests answered 503');
      if (this.dice.chance(LOST_REPLIES_PERCENT)) {
        this.findings.count('replies lost by the proxy');
        return void outgoing.destroy();
      }
      pipeline(reply, outgoing.writeHead(status, reply.headers), () => undefined);
    });
    upstream.on('error', () => outgoing.destroy()).once('close', () => member.inFlight--);
    outgoing.once('close', () => outgoing.writableFinished || upstream.destroy());
    incoming.pipe(upstream);
  }
}
