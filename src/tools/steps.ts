import { Logger } from '@nestjs/common';
import { describeError, Problem, Stopwatch } from '../platform/index.js';
import {
  type Effect,
  INSPECT_FIRST,
  type Outcome,
  type Replay,
  unknownResult,
  WHOLE_CALL,
} from '../receipts/index.js';
import type { CallServices } from './call-services.js';
import type { EndedStep, ReservedStep, Step, SteppingCall } from './step.js';
import type { ToolResult } from './tool.js';

const logger = new Logger('Steps');

/**
 * The writes of one tool call. They are numbered in the order in which the tool asks for them,
 * so that a repeat of the call finds the receipt of each write that has been made.
 */
export class Steps {
  /** Whether this attempt at the call has taken a receipt. */
  hasReserved = false;
  /** Whether it has been given the result of a write that it did not send. */
  hasReplayed = false;
  /** The first write whose outcome is unknown. Nothing is sent after it. */
  unknown?: EndedStep;
  /** Set when a write was refused for a reason that lies in the call's own steps, which no tool may talk away. */
  refusedBy?: Problem;
  private count = 0;
  private readonly ended: Map<number, EndedStep>;
  /** The writes of earlier attempts that this one has not asked for yet. */
  private readonly unrepeated: EndedStep[];
  /** The results of writes that never left, by what was asked for, until the same is asked for and sent. */
  private readonly notSent = new Map<string | undefined, ToolResult>();
  /** The steps that are being reserved or sent, by their write's fingerprint if they have one. */
  private readonly underWay = new Map<unknown, Promise<void>>();
  private halt?: Problem;

  constructor(
    private readonly call: SteppingCall,
    private readonly services: CallServices,
    earlier: readonly EndedStep[],
  ) {
    this.ended = new Map(earlier.map((step) => [step.number, step]));
    this.unrepeated = [...earlier];
    this.unknown = earlier.find(({ outcome }) => outcome === 'unknown');
  }

  /** The writes that the call has made, in this attempt and in earlier ones. */
  get made(): EndedStep[] {
    return [...this.ended.values()].sort((a, b) => a.number - b.number);
  }

  /** The result of a write that the tool asked for and that never left. */
  get unsent(): ToolResult | undefined {
    return this.notSent.values().next().value;
  }

  /** Nothing, unless that step has been made. */
  outcomeOf(number: number): Outcome | undefined {
    return this.ended.get(number)?.outcome;
  }

  /** Call it before waiting for anything, so that parallel writes get the same numbers each time. */
  next(asked: unknown, ownNumber?: number): Step {
    const { tool, run } = this.call;
    if (tool.writesOnce) return { number: WHOLE_CALL };
    const digest = this.services.sealer.stepDigest(run.runId, asked);
    const number = ownNumber ?? this.numberFor(digest);
    const earlier = this.ended.get(number);
    if (earlier && earlier.digest !== digest) throw this.diverge();
    this.hasReplayed ||= earlier !== undefined;
    return { number, digest, replay: earlier };
  }

  /** Commits the step's receipt, unless the same write was made for a caller who had gone: then that result is given. */
  async reserve(step: Step, effect: Effect): Promise<ReservedStep | Replay> {
    // A task may have only one of the same write open, so a call's own repetitions take turns.
    const key = effect.write?.fingerprint ?? step;
    while (this.underWay.has(key)) await this.underWay.get(key);
    this.assertMayGoOn();
    const finish = this.begin(key);
    try {
      const receipt = await this.services.stepReceipts.reserve(this.call, step, effect);
      if ('sender' in receipt) {
        this.hasReserved = true;
        return { step, effect, receipt, finish };
      }
      this.hasReplayed = true;
      this.end(step, effect, receipt);
      finish();
      return receipt;
    } catch (error) {
      // Another attempt at this call may be running, and the later steps are then its to make.
      if (error instanceof Problem && error.code === 'call_in_progress') this.refusedBy = this.halt ??= error;
      finish();
      throw error;
    }
  }

  /** Never throws. `result` is what the tool is given, now and in every repeat. */
  async record(
    reserved: ReservedStep,
    outcome: Outcome,
    result: ToolResult,
    status = result.status,
  ): Promise<ToolResult> {
    const { step, effect, receipt, finish } = reserved;
    if (outcome === 'not_sent') {
      await this.services.receipts.release(receipt);
      this.notSent.set(step.digest, result);
      finish();
      return result;
    }
    const known = outcome === 'completed' || outcome === 'rejected' ? outcome : 'unknown';
    const recording = await this.services.receipts.record(receipt, {
      outcome: known,
      status,
      result,
      isUndelivered: this.call.keyless?.isUndelivered ?? false,
      sinceEnded: new Stopwatch(),
    });
    // The task may have been told "unknown", and may by now have made the remaining writes in another call.
    if (recording !== 'settled' && known !== 'unknown') this.halt ??= interrupted();
    this.end(step, effect, { outcome: known, result });
    finish();
    return recording === 'failed' ? { ...result, recorded: false } : result;
  }

  /** For a refusal that came between the receipt and the sending. */
  async release(reserved: ReservedStep, { code }: Problem): Promise<void> {
    await this.services.receipts.release(reserved.receipt, code);
    reserved.finish();
  }

  /** For an error after which nobody can tell whether the write happened. */
  recordFailure(reserved: ReservedStep, error: unknown): Promise<ToolResult> {
    logger.error({ message: 'An effect broke off', tool: this.call.tool.name, ...describeError(error) });
    return this.record(reserved, 'unknown', unknownResult(reserved.effect.apiOperationId));
  }

  /** Refuses every write that has not begun. */
  stop(reason: Problem): void {
    this.halt ??= reason;
  }

  /** Waits until no write is under way. */
  async settled(): Promise<void> {
    while (this.underWay.size > 0) await Promise.all(this.underWay.values());
  }

  /** A write that was made on a second try has a later number than its place, so earlier ones are found by their digest. */
  private numberFor(digest: string): number {
    const at = this.unrepeated.findIndex((step) => step.digest === digest);
    if (at !== -1) {
      const { number } = this.unrepeated.splice(at, 1)[0]!;
      this.count = Math.max(this.count, number);
      return number;
    }
    const number = ++this.count;
    // A write that the tool has passed over may be this one, with other values.
    if (this.unrepeated.some((step) => step.number <= number)) throw this.diverge();
    return number;
  }

  private diverge(): Problem {
    return (this.refusedBy = this.halt ??= diverged());
  }

  private assertMayGoOn(): void {
    if (this.halt) throw (this.refusedBy = this.halt);
    if (this.unknown) throw afterUnknown();
  }

  private begin(key: unknown): () => void {
    let resolve!: () => void;
    this.underWay.set(key, new Promise((done) => (resolve = done)));
    return () => {
      this.underWay.delete(key);
      resolve();
    };
  }

  private end({ number, digest }: Step, { apiOperationId }: Effect, { outcome, result }: Replay): void {
    const step = { number, digest, apiOperationId, outcome, result };
    this.ended.set(number, step);
    if (outcome === 'unknown') this.unknown ??= step;
    this.notSent.delete(digest);
  }
}

function diverged(): Problem {
  return Problem.of(
    'call_diverged',
    'This call was interrupted after it had written, and would now write something else, so it cannot go on. Read the host to see what is done, then make a new call for the rest.',
  );
}

function interrupted(): Problem {
  return Problem.of(
    'call_interrupted',
    'The database was too slow for this call to go on safely. Repeat the call with the same call id.',
  );
}

function afterUnknown(): Problem {
  return Problem.of(
    'inspection_required',
    `An earlier write of this call has no known outcome. ${INSPECT_FIRST}`,
  );
}
