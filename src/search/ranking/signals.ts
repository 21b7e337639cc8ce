import { INTENTS } from '../language/verbs.js';
import type { Mentions } from './mentions.js';
import type { Profile } from './profile.js';
import type { Query } from './query.js';
import type { WEIGHTS } from './weights.js';

export type Signals = Record<keyof typeof WEIGHTS.signals, number>;

/** What the index has found out about one operation and one query. */
export interface Evidence {
  query: Query;
  mentions: Mentions;
  /** The share of the query that the operation explains. */
  share: number;
  /** How much of the query the operations of its topic explain between them. */
  topicExplained: number;
}

/** What speaks for or against an operation, besides the words that it shares with the query. */
export function signalsOf(profile: Profile, { query, mentions, share, topicExplained }: Evidence): Signals {
  const { fit, number, path, titles, givens, thing } = profile;
  let intent = 0;
  for (const name of INTENTS) intent = Math.max(intent, (fit[name] ?? 0) * (query.fit[name] ?? 0));
  const isRead = fit.read === 1;
  const isCreation = fit.create === 1 && fit.update !== 1;
  const unasked = (terms: number[]): number => (terms.length > 0 ? 1 - mentions.best(terms) : 0);
  let titleCovered = 0;
  let adjacent = mentions.adjacentPairs(path);
  for (const title of titles) {
    titleCovered = Math.max(titleCovered, mentions.covered(title));
    adjacent = Math.max(adjacent, mentions.adjacentPairs(title));
  }
  return {
    // It does the kind of thing that is asked for.
    intent,
    suitedExplained: intent * share,
    // Most writes that are asked for in other words than the API's are a creation or an update.
    plainWrite:
      (fit.create === 1 || fit.update === 1) && query.fit.remove !== 1 ? 1 - (query.fit.read ?? 0) : 0,
    // It reads one thing or many, as asked. Without an id, the collection is where to start.
    number: isRead ? intent * number * query.number : 0,
    collection: isRead && !query.hasId ? intent * number : 0,

    // Its words have the same parts in the sentence as the query's.
    sameVerb: mentions.best(profile.verbs, 'verb'),
    sameObject: mentions.best(profile.objects, 'object'),
    takesIdentified: mentions.best(givens, 'identified'),
    takesValue: mentions.best(profile.inputs, 'value'),
    // "Add Jane to team 7" creates no team, and "remove Jane from the team" deletes none, which would cost more.
    mistakesGiven: isCreation
      ? mentions.best(thing, 'given') + mentions.best(thing, 'identified') + mentions.best(thing, 'target')
      : (profile.isDestructive ? 2 : 0) * mentions.best(thing, 'target'),

    // How much of the operation the query asked for.
    titleCovered,
    pathCovered: mentions.covered(path),
    adjacent,
    topicExplained,

    // The more particular it is, the more it needs to be asked for.
    pathWords: path.length,
    inputWords: Math.log1p(profile.inputs.length),
    unaskedNamespace: unasked(profile.namespaces),
    unaskedSpecial: unasked(profile.special),
    discouraged: Number(profile.isDiscouraged),
  };
}
