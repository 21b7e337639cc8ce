import { setTimeout as delay } from 'node:timers/promises';
import { MAX_NESTING } from '../../config/index.js';
import type { Job, Skip } from '../calls/index.js';
import { effectOf, type Handling, type HostRequest, type HostResult } from '../dispatch/index.js';
import { invalidArguments, Problem } from '../errors/index.js';
import { toProblem } from '../http/index.js';
import { parseJson, stringifyJson } from '../json/index.js';
import type { ToolCall } from '../tools/index.js';
import { completionOf, thrown } from './completions.js';
import type { Completion, Performer } from './execution.js';
import type { Entry, Journal } from './journal.js';
import { Retries } from './retries.js';
import type { CallRequest } from './sandbox/protocol.js';
import type { ScriptApi } from './script-api.js';
import type { ScriptFiles } from './script-files.js';
import { type Stop, stopFor } from './stop.js';
import { Walks } from './walks.js';

/** May answer a request that has passed every check, in the host's place. */
export type Instead = (admitted: HostRequest) => Promise<Completion | undefined>;

/** Makes the calls of one attempt at a script, and says what each is to the script: an answer, an error or its end. */
export class ScriptCalls implements Performer {
  /** The line of each request, by its id, which for a write is the number of its step. */
  readonly lines = new Map<number, number | undefined>();
  private readonly walks = new Walks();
  private readonly retries: Retries;
  private hasReadSensitive = false;

  constructor(
    private readonly call: ToolCall,
    private readonly job: Job,
    private readonly journal: Journal,
    private readonly api: ScriptApi,
    private readonly files: ScriptFiles,
  ) {
    this.retries = new Retries(call, api.rateLimits);
  }

  async perform(request: CallRequest, stopped: AbortSignal, instead?: Instead): Promise<Completion | Stop> {
    const { steps } = this.call;
    this.lines.set(request.id, request.line);
    // After an unknown write nothing is sent, but the steps before it are still given their results.
    while (!steps.unknown || steps.outcomeOf(request.id)) {
      try {
        const completion = await this.make(request, instead);
        this.hasReadSensitive ||= completion.isSensitive === true;
        if (steps.outcomeOf(this.retries.lastStepOf(request.id)) === 'unknown') break;
        return completion;
      } catch (error) {
        if (steps.unknown) break;
        stopped.throwIfAborted();
        const refusal = toProblem(error);
        if (refusal === error) this.api.activity.refused(this.call, () => argumentsIn(request.json), refusal);
        if (refusal.status !== 429) return stopFor(refusal, request.line) ?? thrown(refusal);
        await delay(1000 * Number(refusal.extensions.retryAfterSeconds ?? 1), undefined, { signal: stopped });
      }
    }
    return { state: 'unknown' };
  }

  replay({ skipped, skippedBytes, walk, isSensitive = false }: Entry): void {
    this.hasReadSensitive ||= isSensitive;
    if (skipped) this.job.skipAgain({ digest: skipped, exact: skippedBytes });
    if (walk) this.walks.replay(walk);
  }

  private async make(request: CallRequest, instead?: Instead): Promise<Completion> {
    const { id, kind, json } = request;
    const { call, job } = this;
    const args = argumentsIn(json);
    if (kind === 'query') return completionOf(await this.api.query(call, args));
    if (kind === 'save')
      return { json: stringifyJson(await this.files.save(call, args, this.hasReadSensitive)) };
    if (kind === 'install') return this.install(args);
    if (kind === 'page') {
      const answer = await this.api.page(call, args, ...this.walks.nextOf(request));
      return { ...completionOf(answer), walk: this.walks.advance(request, answer.walk) };
    }

    let skip: Skip | undefined;
    let answered: Completion | undefined;
    const handling: Handling = async (admitted, send) => {
      const { isWrite } = admitted.operation;
      const judged = isWrite ? await job.judge(await effectOf(admitted), admitted.args) : undefined;
      if (judged?.verdict === 'conflict') throw judged.refusal;
      if (judged?.verdict === 'skip') {
        skip = judged.skip;
        return { result: judged.result as HostResult, isReplay: true };
      }
      answered = await instead?.(admitted);
      if (answered)
        return { result: parseJson(answered.json) as HostResult, isReplay: true, isStandIn: true };
      if (judged?.warning) admitted.warnings.push(judged.warning);
      if (isWrite) await this.saveJournal();
      return send(admitted);
    };
    const completion = completionOf(
      await this.retries.send(id, (step) => this.api.call(call, args, { step, handling })),
    );
    if (answered) return answered;
    if (skip) return { ...completion, counts: 'skipped', skipped: skip.digest, skippedBytes: skip.exact };
    return call.steps.outcomeOf(id) ? { ...completion, counts: 'writes' } : completion;
  }

  /** With its journal kept, a script that goes on makes the same file, which is then no conflict. */
  private async install(args: unknown): Promise<Completion> {
    if (this.call.callId !== undefined && !this.journal.isFull) await this.journal.save();
    return { ...completionOf({ result: await this.files.install(this.call, args) }), counts: undefined };
  }

  /** A write leaves only once a replay would arrive at it. */
  private async saveJournal(): Promise<void> {
    const { call, journal } = this;
    if (call.callId === undefined) {
      throw invalidArguments(
        'A script that writes needs a "callId". Send a new one, and the same one again for any retry.',
      ).with({ endsScript: true });
    }
    if (!journal.isFull) await journal.save();
    if (!journal.isFull) return;
    throw new Problem(
      409,
      'script_journal_limit',
      'The script has read too much to write safely, since all that it reads is kept. Read less, with select.',
    );
  }
}

function argumentsIn(json: string): unknown {
  try {
    return parseJson(json, MAX_NESTING + 1);
  } catch {
    throw invalidArguments(`The arguments may be nested ${MAX_NESTING} levels deep. Send a flatter value.`);
  }
}
