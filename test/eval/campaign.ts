import { randomUUID } from 'node:crypto';
import { attempt, type AttemptContext } from './attempt.js';
import { CASES } from './cases.js';
import type { Model } from './chat.js';
import { type AttemptPlan, titleOf, type Verdict } from './journal.js';

export interface Campaign extends AttemptContext {
  cases: string[];
  models: Model[];
  repeat: number;
  batchSize: number;
  print(line: string): void;
}

/** Runs the attempts a batch at a time, and gives the verdicts of those that were started. */
export async function runCampaign(campaign: Campaign): Promise<Verdict[]> {
  const { print } = campaign;
  const waiting = planAttempts(campaign);
  const verdicts: Verdict[] = [];
  while (waiting.length > 0) {
    const running = waiting.splice(0, campaign.batchSize).map(async ([plan, model]) => {
      const { verdict, faults } = await attempt(plan, model, campaign);
      print([`${verdict.padEnd(7)}${titleOf(plan)}`, ...faults.map(asIndentedLine)].join('\n'));
      return verdict;
    });
    const batch = await Promise.all(running);
    verdicts.push(...batch);

    const reason = reasonToStop(batch);
    if (reason) {
      print(`Stopped, with ${waiting.length} more not started. ${reason}`);
      break;
    }
  }
  return verdicts;
}

/** Round by round, so that a run that stops early has tried each case about as often as any other. */
function planAttempts({ cases, models, repeat }: Campaign): [AttemptPlan, Model][] {
  const round = [...new Set(cases)].flatMap((name) => {
    const { kind } = CASES.get(name)!;
    const arms = kind === 'paired' ? [true, false] : [true];
    return models.flatMap((model) => arms.map((apiTools) => ({ case: name, kind, model, apiTools })));
  });
  return Array.from({ length: repeat }, () => round)
    .flat()
    .map(({ model, ...plan }) => [{ id: randomUUID(), ...plan, model: model.name }, model]);
}

function reasonToStop(batch: Verdict[]): string | undefined {
  if (batch.includes('capped')) return 'The spending cap is reached; --cap raises it.';
  if (batch.every((verdict) => verdict === 'error')) return 'Every attempt of the batch ended in an error.';
}

/** A fault can quote the provider, whose control characters must not reach the terminal. */
function asIndentedLine(fault: string): string {
  return `       ${fault.replace(/\p{Cc}+/gu, ' ')}`;
}
