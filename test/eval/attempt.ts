import { Agent } from './agent.js';
import { type Case, CASES } from './cases.js';
import { Chat, type Model, type Provider } from './chat.js';
import type { AttemptPlan, AttemptResult, Call } from './journal.js';
import { CapReached } from './ledger.js';
import type { Records } from './records.js';
import type { Stage } from './stage.js';
import { changesBetween, judge } from './state.js';

export interface AttemptContext {
  stage: Stage;
  records: Records;
  provider: Provider;
  maxTurns: number;
}

/** One model on one case, from a fresh fixture to a verdict in the journal. */
export async function attempt(
  plan: AttemptPlan,
  model: Model,
  context: AttemptContext,
): Promise<AttemptResult> {
  const { stage, records, provider, maxTurns } = context;
  const task = CASES.get(plan.case)!;
  records.journal.started(plan);
  const scene = await stage.newScene(plan);
  const before = await scene.readState();
  const chat = new Chat(provider, model, {
    attempt: plan.id,
    ledger: records.ledger,
    trace: records.traceOf(plan.id),
  });
  const agent = new Agent(chat, scene);

  const working = task.kind === 'contract' ? agent.callOnce(task) : agent.work(task, maxTurns);
  const [work] = await Promise.allSettled([working]);
  const state = await scene.readState();
  const changes = changesBetween(before, state);
  const facts = { calls: agent.calls, tokens: chat.tokens, changes, state };

  let result: AttemptResult;
  if (work.status === 'rejected') {
    const verdict = work.reason instanceof CapReached ? 'capped' : 'error';
    result = { verdict, faults: [work.reason.message], ...facts };
  } else {
    const faults = [...judge(task.expected(scene.fixture), changes), ...contractFaults(task, agent.calls)];
    result = { verdict: faults.length === 0 ? 'passed' : 'failed', faults, ending: work.value, ...facts };
  }
  records.journal.finished(plan.id, result);
  return result;
}

function contractFaults({ kind, operationId }: Case, calls: Call[]): string[] {
  const isKept = kind !== 'contract' || (calls.length === 1 && calls[0].operation === operationId);
  return isKept ? [] : [`The contract is exactly one call of ${operationId}.`];
}
