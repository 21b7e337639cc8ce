import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../../config/index.js';
import type { PlanDto } from '../../approvals/index.js';
import { callInterrupted } from '../../calls/index.js';
import { RequestPath } from '../../dispatch/index.js';
import { toProblem } from '../../http/index.js';
import { type Decisions, type Draft, Plans } from '../../plans/index.js';
import { counted } from '../../platform/index.js';
import type { Executor } from '../executor.js';
import { Journal } from '../journal.js';
import { requestOf } from '../retries.js';
import { type Stop, stopFor } from '../stop.js';
import type { Tally } from '../tally.js';
import { PlannedCalls } from './planned-calls.js';

/** A script that waits is planned while its caller waits too. */
const MAX_MS_FOR_A_QUESTION = 120_000;

interface Options {
  decisions?: Decisions;
  stepsBefore: number;
  ignoresMode?: boolean;
  scriptMs: number;
}

interface Rehearsal {
  draft: Draft;
  calls: PlannedCalls;
  stop: Stop;
  tally: Tally;
}

/** Runs a script without its writes, to show what it would send or to ask a person for all of that at once. */
@Injectable()
export class ScriptPlanner {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly path: RequestPath,
    private readonly plans: Plans,
  ) {}

  /** A script that stops before any write has no plan, and ends as it would have otherwise. */
  async plan(executor: Executor): Promise<{ stop: Stop; tally: Tally; plan?: PlanDto }> {
    const options = { stepsBefore: 0, ignoresMode: true, scriptMs: this.settings.limits.scriptMs };
    const { draft, calls, stop, tally } = await this.rehearse(executor, options);
    if (calls.staleRead) tally.warnings.add(calls.staleRead);
    const hasPlan = stop.state === 'completed' || (draft.items.length > 0 && !isFinal(stop));
    return { stop, tally, plan: hasPlan ? await executor.besides(() => draft.toPlan()) : undefined };
  }

  /** For a script that has stopped at a held call. It is run again from its journal, and planned from there to its end. */
  async ask(executor: Executor, { line }: { line?: number }, soFar: Tally): Promise<Stop> {
    const { call } = executor;
    const decisions = await this.plans.decisionsOf(call.jobId);
    const sent = new Set(call.steps.made.map(({ number }) => requestOf(number))).size + soFar.counts.skipped;
    const { draft, calls, stop } = await this.rehearse(executor, {
      decisions,
      stepsBefore: sent + soFar.counts.leftOut,
      scriptMs: Math.min(MAX_MS_FOR_A_QUESTION, this.settings.limits.scriptMs),
    });
    if (isFinal(stop)) return stop;
    if (sent > 0)
      draft.note(`The job has already sent ${counted(sent, 'write')}, which a denial does not take back.`);
    const question = await executor.besides(() => draft.toQuestion(decisions));
    if (!question) return { state: 'interrupted', error: callInterrupted('A person has decided meanwhile.') };
    const references = calls.referencesOf(new Set(question.plan.items.map(({ step }) => step)));
    const plan = { ...question.plan, logs: soFar.logs.length > 0 ? soFar.logs : undefined };
    const refusal = await this.plans.ask(call, { ...question, plan, references }).catch(toProblem);
    return stopFor(refusal, line) ?? { state: 'refused', refusal, line };
  }

  private async rehearse(
    executor: Executor,
    { decisions, stepsBefore, ignoresMode, scriptMs }: Options,
  ): Promise<Rehearsal> {
    const { call, markers } = executor;
    const shown = <Value>(value: Value): Value => markers.shown(value, (id) => calls.nameOf(id));
    const draft = this.plans.draft(call, { stepsBefore, shown, isUnknown: (value) => markers.areIn(value) });
    const job = executor.job.rehearsal();
    // It keeps nothing, so what the plan has read is read afresh when the script goes on.
    const journal = new Journal(() => Promise.resolve(), 0, false);
    const calls: PlannedCalls = new PlannedCalls(executor.callsFor(job, journal), draft, markers, decisions);
    const planning = { ignoresMode, onRead: calls.onRead.bind(calls), refuse: calls.refuse.bind(calls) };
    const { stop, tally } = await this.path.whilePlanning(call, planning, () =>
      executor.execute({ job, journal, calls, scriptMs }),
    );
    tally.logs = shown(tally.logs);
    const doubt = doubtAbout(stop);
    if (doubt) draft.noteIncomplete(doubt);
    return { draft, calls, stop, tally };
  }
}

/** The run or the service has stopped the script, which says nothing of its plan. */
function isFinal(stop: Stop): boolean {
  return (
    stop.state === 'interrupted' || (stop.state === 'refused' && !stop.refusal.code.startsWith('script_'))
  );
}

function doubtAbout(stop: Stop): string | undefined {
  const ending = (line: number | undefined, reason: string): string =>
    `The script could not be followed ${line ? `past line ${line}` : 'to its end'}, so it may write more. ${reason}`;
  if (stop.state === 'failed') return ending(stop.fault.line, stop.fault.message);
  if (stop.state === 'refused') return ending(stop.line, stop.refusal.detail);
  if (stop.state !== 'completed' || !stop.tested?.length) return undefined;
  return `The script looks at ${stop.tested[0]}, which is not known yet, so it may take another way than this plan.`;
}
