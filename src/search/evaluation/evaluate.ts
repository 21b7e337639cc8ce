import { LAST_OF_MORE } from '../answer.js';
import type { LabelledQuery } from './query-set.js';

const TOP = 5;

/** How one query fared. */
export interface Trial extends LabelledQuery {
  top: string[];
  /** The place of the first expected operation, from 1; null when none is listed. */
  rank: number | null;
  /** The share of what was needed that is in the top five. */
  recall: number;
}

export interface Scores {
  queries: number;
  hitAt1: number;
  hitAt5: number;
  /** In `results` or in `more`. */
  hitAt20: number;
  recallAt5: number;
}

/** `search` gives operation ids, best first. A query with no right answer has no rank, and is left out. */
export function runTrials(queries: LabelledQuery[], search: (query: string) => string[]): Trial[] {
  return queries
    .filter(({ expected }) => expected.length > 0)
    .map((labelled) => {
      const ranking = search(labelled.query);
      const expected = new Set(labelled.expected);
      const top = ranking.slice(0, TOP);
      const found = [...expected].filter((id) => top.includes(id)).length;
      const rank = ranking.findIndex((id) => expected.has(id)) + 1 || null;
      return {
        ...labelled,
        top,
        rank,
        recall: labelled.match === 'all' ? found / expected.size : Math.min(1, found),
      };
    });
}

export function scoresOf(trials: Trial[]): Scores {
  const mean = (value: (trial: Trial) => number | boolean): number =>
    trials.reduce((sum, trial) => sum + Number(value(trial)), 0) / Math.max(1, trials.length);
  return {
    queries: trials.length,
    hitAt1: mean(({ rank }) => rank === 1),
    hitAt5: mean(({ rank }) => rank !== null && rank <= TOP),
    hitAt20: mean(({ rank }) => rank !== null && rank <= LAST_OF_MORE),
    recallAt5: mean(({ recall }) => recall),
  };
}
