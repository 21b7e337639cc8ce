import { join } from 'node:path';
import { AppendLog } from './append-log.js';
import type { Kind } from './cases.js';
import type { Change, State } from './state.js';

export interface AttemptPlan {
  id: string;
  case: string;
  kind: Kind;
  model: string;
  apiTools: boolean;
}

/** Only `passed` and `failed` say anything about the model. */
export type Verdict = 'passed' | 'failed' | 'error' | 'capped' | 'interrupted';
export type Ending = 'finished' | 'turn limit' | 'token limit';

export interface Call {
  tool: string;
  operation?: string;
  error?: string;
}

export interface AttemptResult {
  verdict: Verdict;
  faults: string[];
  ending?: Ending;
  calls: Call[];
  tokens: number;
  changes?: Change[];
  state?: State;
}

export type Attempt = AttemptPlan & AttemptResult & { at: string };

export function titleOf(plan: AttemptPlan): string {
  const arm = plan.kind === 'paired' ? `, API tools ${plan.apiTools ? 'on' : 'off'}` : '';
  return `${plan.case}, ${plan.model}${arm}`;
}

/** Each attempt is written when it starts and when it ends, and never again. */
export class Journal {
  private readonly log: AppendLog<Record<string, unknown>>;

  constructor(directory: string) {
    this.log = new AppendLog(join(directory, 'journal.jsonl'));
  }

  started(plan: AttemptPlan): void {
    this.log.append({ event: 'started', at: new Date().toISOString(), ...plan });
  }

  finished(id: string, result: AttemptResult): void {
    this.log.append({ event: 'finished', id, ...result });
  }

  attempts(): Attempt[] {
    const unfinished = { verdict: 'interrupted', faults: [], calls: [], tokens: 0 };
    const attempts = new Map();
    for (const entry of this.log.read())
      attempts.set(entry.id, { ...(attempts.get(entry.id) ?? unfinished), ...entry });
    return [...attempts.values()];
  }
}
