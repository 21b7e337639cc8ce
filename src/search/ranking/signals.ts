import { agreement } from '../language/verbs.js';
import { bestOf, type Mentions } from './mentions.js';
import type { Profile } from './profile.js';
import type { Query } from './query.js';
import { WEIGHTS } from './weights.js';

/** What the index has found out about one operation and one query. */
export interface Evidence {
  query: Query;
  mentions: Mentions;
  /** The share of the query that the operation explains. */
  share: number;
  /** How much of the query the operations of its topic explain between them. */
  topicExplained: number;
}

const { signals: weights } = WEIGHTS;

/** What speaks for or against an operation, besides the words that it shares with the query. */
export function signalsOf(profile: Profile, evidence: Evidence): number {
  const { mentions } = evidence;
  return (
    purposeSignals(profile, evidence) +
    roleSignals(profile, mentions) +
    coverageSignals(profile, evidence) +
    particularitySignals(profile, mentions)
  );
}

/** It does the kind of thing that is asked for. */
function purposeSignals({ fit, number }: Profile, { query, share }: Evidence): number {
  const intent = agreement(fit, query.fit);
  // Most writes that are asked for in other words than the API's are a creation or an update.
  const isPlainWrite = (fit.create === 1 || fit.update === 1) && query.fit.remove !== 1;
  // A read gives one thing or many, as asked. Without an id, the collection is where to start.
  const readsMany = fit.read === 1 ? intent * number : 0;
  return (
    weights.intent * intent +
    weights.suitedExplained * intent * share +
    weights.plainWrite * (isPlainWrite ? 1 - query.fit.read : 0) +
    weights.number * readsMany * query.number +
    weights.collection * (query.hasId ? 0 : readsMany)
  );
}

/** Its words have the same parts in the sentence as the query's. */
function roleSignals(profile: Profile, { byRole }: Mentions): number {
  const { fit, thing } = profile;
  // "Add Jane to team 7" creates no team, and "remove Jane from the team" deletes none, which would cost more.
  const mistakesGiven =
    fit.create === 1 && fit.update !== 1
      ? bestOf(thing, byRole.given) + bestOf(thing, byRole.identified) + bestOf(thing, byRole.target)
      : (profile.isDestructive ? 2 : 0) * bestOf(thing, byRole.target);
  return (
    weights.sameVerb * bestOf(profile.verbs, byRole.verb) +
    weights.sameObject * bestOf(profile.objects, byRole.object) +
    weights.takesIdentified * bestOf(profile.givens, byRole.identified) +
    weights.takesValue * bestOf(profile.inputs, byRole.value) +
    weights.mistakesGiven * mistakesGiven
  );
}

/** How much of the operation the query asked for. */
function coverageSignals({ path, titles }: Profile, { mentions, topicExplained }: Evidence): number {
  let titleCovered = 0;
  let adjacent = mentions.adjacentPairs(path);
  for (const title of titles) {
    titleCovered = Math.max(titleCovered, mentions.covered(title));
    adjacent = Math.max(adjacent, mentions.adjacentPairs(title));
  }
  return (
    weights.titleCovered * titleCovered +
    weights.pathCovered * mentions.covered(path) +
    weights.adjacent * adjacent +
    weights.topicExplained * topicExplained
  );
}

/** The more particular it is, the more it needs to be asked for. */
function particularitySignals(profile: Profile, { strengths }: Mentions): number {
  const { namespaces, special } = profile;
  return (
    weights.pathWords * profile.path.length +
    weights.inputWords * Math.log1p(profile.inputs.length) +
    weights.unaskedNamespace * (namespaces.length > 0 ? 1 - bestOf(namespaces, strengths) : 0) +
    weights.unaskedSpecial * (special.length > 0 ? 1 - bestOf(special, strengths) : 0) +
    weights.discouraged * Number(profile.isDiscouraged)
  );
}
