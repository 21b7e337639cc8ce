import { setMaxListeners } from 'node:events';
import type { Limits } from '../../config/index.js';
import type { Clock, Problem } from '../platform/index.js';
import type { Entry, Journal } from './journal.js';
import type { CallRequest, Fault, Request, SleepRequest, Start, Turn } from './sandbox/protocol.js';
import type { Sandbox } from './sandbox/sandbox.js';

/** Why a script is no longer running. One that is `interrupted` has no result yet, and the same call goes on. */
export type Stop =
  | { state: 'completed'; valueJson: string; warnings: string[] }
  | { state: 'failed'; fault: Fault }
  | { state: 'unknown' }
  | { state: 'waiting'; refusal: Problem; line?: number }
  | { state: 'refused'; refusal: Problem; line?: number }
  | { state: 'interrupted'; error: unknown };

/** An {@link Entry} before it has its place. */
export type Completion = Omit<Entry, 'id' | 'at'>;

/** Makes one call. It gives a {@link Stop} for what the script must not be able to catch. */
export type Perform = (request: CallRequest, stopped: AbortSignal) => Promise<Completion | Stop>;

/** What a script has done so far, over all its attempts. */
export class Tally {
  readonly counts = { reads: 0, writes: 0, skipped: 0 };
  readonly warnings = new Set<string>();
  logs: string[] = [];
  isSensitive = false;

  add({ counts, isSensitive = false, warnings = [] }: Entry): void {
    if (counts) this.counts[counts]++;
    this.isSensitive ||= isSensitive;
    for (const warning of warnings) this.warnings.add(warning);
  }
}

const DIVERGED: Fault = {
  error: 'script_error',
  message: 'The script no longer runs as it did before it was interrupted, so it cannot go on.',
};

/** One attempt at a script: it replays what the journal holds, then makes the script's calls until it stops. */
export class Execution {
  readonly tally = new Tally();
  /** The requests that have no answer yet, each with the time on the script's clock at which it was made. */
  private readonly open = new Map<number, { request: Request; at: number }>();
  private readonly unbegun: Request[] = [];
  private readonly arrived: Entry[] = [];
  private readonly inFlight = new Set<Promise<void>>();
  private readonly timers = new Set<NodeJS.Timeout>();
  private readonly stopping = new AbortController();
  private readonly deadline: number;
  private outlastingSleeps = 0;
  private stopped?: Stop;
  private wake?: () => void;

  constructor(
    private readonly journal: Journal,
    private readonly perform: Perform,
    private readonly clock: Clock,
    private readonly limits: Pick<Limits, 'scriptMs'>,
  ) {
    this.deadline = clock.now() + limits.scriptMs;
    setMaxListeners(0, this.signal);
  }

  /** Aborted when the script stops. */
  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  /** Resolves when the script has stopped and each write that had left has come back. */
  async run(sandbox: Sandbox, start: Start, past: AsyncIterable<Entry>): Promise<Stop> {
    try {
      this.signal.throwIfAborted();
      this.after(this.limits.scriptMs, () => this.stopAtTimeLimit());
      this.took(await sandbox.start(start, this.signal), start.at);
      for await (const entry of past) {
        if (!this.open.has(entry.id)) this.stop({ state: 'failed', fault: DIVERGED });
        this.journal.replayed(entry);
        await this.deliver(sandbox, entry);
      }
      for (;;) await this.advance(sandbox);
    } catch (error) {
      // This is also how a stop leaves the loop, and that stop then stands.
      this.stop({ state: 'interrupted', error });
    }
    await Promise.all(this.inFlight);
    // An approval lets one request out, so a script that goes on must not have to make a read again.
    if (this.stopped!.state === 'waiting') for (const entry of this.arrived) this.journal.add(entry);
    return this.stopped!;
  }

  /** Nothing is sent after this. The first reason stands. */
  stop(stop: Stop): void {
    if (this.stopped) return;
    this.stopped = stop;
    this.stopping.abort();
    for (const timer of this.timers) clearTimeout(timer);
    this.wake?.();
  }

  /** Begins what the script has asked for, and gives it all that has arrived, so that those answers share a commit. */
  private async advance(sandbox: Sandbox): Promise<void> {
    this.signal.throwIfAborted();
    this.journal.saveInBackground();
    for (const request of this.unbegun.splice(0)) if (this.open.has(request.id)) this.begin(request);
    if (this.outlastingSleeps === this.open.size) this.stopAtTimeLimit();
    if (this.arrived.length === 0 && !this.stopped) await new Promise<void>((wake) => (this.wake = wake));
    while (this.arrived.length > 0) {
      const entry = this.arrived[0]!;
      const isOnlyWrite = entry.counts === 'writes' && this.open.size === 1;
      const { hasReadClock } = await this.deliver(sandbox, entry);
      this.arrived.shift();
      // The answer is in the write's receipt, no other could have come first, and its time went unseen.
      if (!this.stopped) this.journal.add(entry, { isImplied: isOnlyWrite && !hasReadClock });
    }
  }

  private async deliver(sandbox: Sandbox, entry: Entry): Promise<Turn> {
    const { id, at, json, error } = entry;
    const turn = await sandbox.answer({ id, at, json, error }, this.signal);
    this.open.delete(id);
    this.tally.add(entry);
    this.took(turn, at);
    return turn;
  }

  private took({ requests, logs, ending }: Turn, at: number): void {
    for (const request of requests) {
      this.open.set(request.id, { request, at });
      this.unbegun.push(request);
    }
    if (logs) this.tally.logs = logs;
    if (ending)
      this.stop('fault' in ending ? { state: 'failed', ...ending } : { state: 'completed', ...ending });
  }

  private begin(request: Request): void {
    if (request.kind === 'sleep') return this.sleep(request);
    const call: Promise<void> = this.perform(request, this.signal)
      .catch((error: unknown): Stop => ({ state: 'interrupted', error }))
      .then((done) => {
        this.inFlight.delete(call);
        if ('state' in done) this.stop(done);
        else this.arrive({ ...done, id: request.id, at: this.clock.now() });
      });
    this.inFlight.add(call);
  }

  /** The time that passed before a crash counts. */
  private sleep({ id, ms }: SleepRequest): void {
    const until = this.open.get(id)!.at + Math.ceil(ms);
    if (until > this.deadline) return void this.outlastingSleeps++;
    this.after(until - this.clock.now(), () =>
      this.arrive({ id, at: Math.max(until, this.clock.now()), json: 'null' }),
    );
  }

  private arrive(entry: Entry): void {
    this.arrived.push(entry);
    this.wake?.();
  }

  private after(ms: number, action: () => void): void {
    const timer = setTimeout(() => this.timers.delete(timer) && action(), Math.max(0, ms));
    this.timers.add(timer);
  }

  private stopAtTimeLimit(): void {
    const message = `The script cannot end within its ${this.limits.scriptMs / 1000} s. Wait less, or split the job.`;
    const [waiting] = this.open.values();
    this.stop({
      state: 'failed',
      fault: { error: 'script_time_limit', message, line: waiting?.request.line },
    });
  }
}
