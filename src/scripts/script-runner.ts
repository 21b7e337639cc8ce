import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Clock, Problem, Shutdown, toProblem } from '../platform/index.js';
import type { ToolCall } from '../tools/index.js';
import { Execution, type Stop, type Tally } from './execution.js';
import { type HeldScript, leaseLost } from './held-script.js';
import { type Entry, Journal } from './journal.js';
import { Sandboxes } from './sandbox/sandboxes.js';
import { ScriptApi } from './script-api.js';
import { ScriptCalls } from './script-calls.js';
import { stillRunning } from './script-claims.js';
import { ScriptIds } from './script-ids.js';
import { stopFor } from './script-refusals.js';
import { Inheritance, ScriptWrites } from './script-writes.js';

/** How one attempt at a script went. */
export interface Attempt {
  stop: Stop;
  tally: Tally;
  /** Whether a journal is stored, from which the script can go on. */
  isKept: boolean;
  lines: ReadonlyMap<number, number | undefined>;
}

const WATCH_MS = 1000;

/** Runs one attempt at a script, and stops it when its run, its lease or its process ends. */
@Injectable()
export class ScriptRunner {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly api: ScriptApi,
    private readonly clock: Clock,
    private readonly ids: ScriptIds,
    private readonly sandboxes: Sandboxes,
    private readonly shutdown: Shutdown,
    private readonly writes: ScriptWrites,
  ) {}

  async run(call: ToolCall, held: HeldScript, code: string): Promise<Attempt> {
    const { limits } = this.settings;
    const { id, journalLength, startedAt } = held.row;
    const inheritance = held.isResuming ? await this.writes.inheritanceOf(held.row) : new Inheritance();
    if (!inheritance) throw stillRunning();
    const journal = new Journal(
      (entries) => held.append(entries),
      limits.scriptJournalBytes,
      journalLength > 0,
    );
    const calls = new ScriptCalls({ call, held, journal, inheritance }, this.api, this.writes);
    const execution = new Execution(
      journal,
      (request, signal) => calls.perform(request, signal),
      this.clock,
      limits,
    );
    const interrupt = (error: Problem): void => execution.stop({ state: 'interrupted', error });

    // A script that may have written is finished for a caller who has gone, as a single write is.
    const hangUp = (): void => void (journal.isKept || interrupt(stopped()));
    if (call.signal.aborted) hangUp();
    call.signal.addEventListener('abort', hangUp);
    held.lease.lost.addEventListener('abort', () => interrupt(leaseLost()));
    execution.signal.addEventListener('abort', () => call.steps.stop(stopped()));
    call.script = { code, stopped: execution.signal };
    let seconds = 0;
    const watch = setInterval(() => {
      // Progress also keeps an MCP client from giving up.
      call.reportProgress(++seconds);
      void lossOfAuthority(call).then((stop) => stop && execution.stop(stop));
    }, WATCH_MS);

    const start = { code, seed: this.ids.seedOf(id), at: startedAt };
    const running = this.sandboxes.use((sandbox) => execution.run(sandbox, start, replaying(held, calls)));
    let stop = await this.shutdown
      .waitFor(running, () => interrupt(shuttingDown()))
      .finally(() => clearInterval(watch));

    if (journal.isKept || (stop.state === 'waiting' && call.callId !== undefined))
      await journal.save().catch(() => undefined);
    // Ending a run also takes its scripts' journals away, which the script may have noticed first.
    if (stop.state === 'interrupted') stop = (await lossOfAuthority(call)) ?? stop;
    if (call.steps.unknown && stop.state !== 'interrupted') stop = { state: 'unknown' };
    return { stop, tally: execution.tally, isKept: journal.isKept, lines: calls.lines };
  }
}

async function* replaying(held: HeldScript, calls: ScriptCalls): AsyncGenerator<Entry> {
  for await (const entry of held.past()) {
    calls.replay(entry);
    yield entry;
  }
}

/** An outage is no loss of authority. The script's next request finds out for itself. */
async function lossOfAuthority(call: ToolCall): Promise<Stop | undefined> {
  try {
    await call.recheck({ recent: true });
    return undefined;
  } catch (error) {
    const refusal = toProblem(error);
    return refusal.status < 500 ? stopFor(refusal) : undefined;
  }
}

function stopped(): Problem {
  return Problem.of('call_interrupted', 'The script was stopped. Repeat the call with the same call id.');
}

function shuttingDown(): Problem {
  return Problem.of('shutting_down', 'This process is stopping. Repeat the call with the same call id.');
}
