import { setTimeout as delay } from 'node:timers/promises';
import { MAX_NESTING } from '../../config/index.js';
import {
  invalidArguments,
  type JsonObject,
  parseJson,
  Problem,
  stringifyJson,
  toProblem,
} from '../platform/index.js';
import type { Effect, ToolCall } from '../tools/index.js';
import type { Completion, Stop } from './execution.js';
import { type HeldScript, leaseLost } from './held-script.js';
import type { Entry, Journal } from './journal.js';
import type { CallRequest } from './sandbox/protocol.js';
import type { ApiAnswer, ScriptApi } from './script-api.js';
import { refusalResult, stopFor } from './script-refusals.js';
import type { Inheritance, ScriptWrites } from './script-writes.js';
import { Walks } from './walks.js';

export interface CallsOfScript {
  call: ToolCall;
  held: HeldScript;
  journal: Journal;
  inheritance: Inheritance;
}

const SHOWN_DATA_LENGTH = 300;

const JOURNAL_FULL = {
  error: 'script_journal_limit',
  message:
    'The script has read too much to write safely, since all that it reads is kept. Read less, with select.',
};

/** Carries a {@link Stop} out of the request path. */
class Halt extends Error {
  constructor(readonly stop: Stop) {
    super(stop.state);
  }
}

/** Makes the calls of one attempt at a script, and says what each is to the script: an answer, an error or its end. */
export class ScriptCalls {
  /** The line of each request, by its id, which for a write is the number of its step. */
  readonly lines = new Map<number, number | undefined>();
  private readonly walks = new Walks();

  constructor(
    private readonly script: CallsOfScript,
    private readonly api: ScriptApi,
    private readonly writes: ScriptWrites,
  ) {}

  async perform(request: CallRequest, stopped: AbortSignal): Promise<Completion | Stop> {
    const { steps } = this.script.call;
    this.lines.set(request.id, request.line);
    // After an unknown write nothing is sent, but the steps before it are still given their results.
    while (!steps.unknown || steps.outcomeOf(request.id)) {
      try {
        const completion = await this.make(request);
        if (steps.outcomeOf(request.id) === 'unknown') break;
        return completion;
      } catch (error) {
        if (error instanceof Halt) return error.stop;
        if (steps.unknown) break;
        stopped.throwIfAborted();
        const refusal = toProblem(error);
        if (refusal.status !== 429) return stopFor(refusal, request.line) ?? thrown(refusal);
        await delay(1000 * Number(refusal.extensions.retryAfterSeconds ?? 1), undefined, { signal: stopped });
      }
    }
    return { state: 'unknown' };
  }

  /** Learns again what an earlier attempt had learnt from this entry. */
  replay({ skipped, walk }: Entry): void {
    if (skipped) this.script.inheritance.take(skipped);
    if (walk) this.walks.replay(walk);
  }

  private async make(request: CallRequest): Promise<Completion> {
    const { id, kind, json, line } = request;
    const { call, inheritance } = this.script;
    const args = argumentsIn(json);
    if (kind === 'query') return completionOf(await this.api.query(call, args));
    if (kind === 'page') {
      const answer = await this.api.page(call, args, ...this.walks.nextOf(request));
      return { ...completionOf(answer), walk: this.walks.advance(request, answer.walk) };
    }

    let skipped: string | undefined;
    const beforeWrite = async (effect: Effect): Promise<JsonObject | undefined> => {
      const digest = this.writes.digestOf(effect);
      const earlier = inheritance.take(digest);
      if (!earlier) return void (await this.makeSafeToWrite(line));
      skipped = digest;
      return this.writes.resultOf(earlier);
    };
    const completion = completionOf(await this.api.call(call, args, { step: id, beforeWrite }));
    if (skipped) return { ...completion, counts: 'skipped', skipped };
    return call.steps.outcomeOf(id) ? { ...completion, counts: 'writes' } : completion;
  }

  private async makeSafeToWrite(line?: number): Promise<void> {
    const { call, held, journal } = this.script;
    if (call.callId === undefined) {
      const refusal = invalidArguments(
        'A script that writes needs a "callId". Send a new one, and the same one again for any retry.',
      );
      throw new Halt({ state: 'refused', refusal, line });
    }
    if (!journal.isFull) await journal.save();
    if (journal.isFull) throw new Halt({ state: 'failed', fault: { ...JOURNAL_FULL, line } });
    if (!held.lease.isSafeToAct) throw leaseLost();
  }
}

function argumentsIn(json: string): unknown {
  try {
    return parseJson(json, MAX_NESTING + 1);
  } catch {
    throw invalidArguments(`The arguments may be nested ${MAX_NESTING} levels deep. Send a flatter value.`);
  }
}

function completionOf({ result, given = result }: ApiAnswer): Completion {
  return {
    json: stringifyJson(given),
    error: result.ok ? undefined : { code: String(result.error), message: failureOf(result) },
    counts: result.outcome === 'not_sent' ? undefined : 'reads',
    isSensitive: result.sensitive === true || undefined,
    warnings: result.warnings as string[] | undefined,
  };
}

function thrown(refusal: Problem): Completion {
  const { code, detail } = refusal;
  return { json: stringifyJson(refusalResult(refusal)), error: { code, message: `${code}: ${detail}` } };
}

function failureOf({ apiOperationId, error, status, data, guidance }: JsonObject): string {
  const shown =
    data === null || data === undefined ? guidance : stringifyJson(data).slice(0, SHOWN_DATA_LENGTH);
  return `${String(apiOperationId)} failed with ${String(error)}${status ? `, status ${Number(status)}` : ''}: ${String(shown)}`.toWellFormed();
}
