import type { Operation } from '../../catalog/index.js';
import { Thesaurus } from '../language/thesaurus.js';
import { INTENTS } from '../language/verbs.js';
import { type Concept, ConceptFinder } from './concepts.js';
import { type Profile, Profiler } from './profile.js';
import { parseQuery, type Query } from './query.js';
import { Vocabulary } from './vocabulary.js';
import { WEIGHTS } from './weights.js';

export interface Match {
  operation: Operation;
  score: number;
}

/** The operations that hold one word, and how much it says about each. */
interface Postings {
  operations: number[];
  strengths: number[];
}

/** What a query makes of each word of the catalog. */
interface Mentions {
  /** How well the query mentions it, from 0 to 1. */
  strength: Float32Array;
  /** Which concept mentions it best, counted from 1. */
  concept: Uint8Array;
  /** How well it stands for the query's verb, its object, or something that it speaks of as existing. */
  verb: Float32Array;
  object: Float32Array;
  given: Float32Array;
}

/**
 * An inverted index over one host's operations. A score has two sides: how much of the query
 * the operation explains, and how much of the operation the query asked for.
 */
export class SearchIndex {
  private readonly profiles: Profile[] = [];
  private readonly postings: Postings[] = [];
  private readonly rarity: Float32Array;
  private readonly finder: ConceptFinder;

  constructor(operations: readonly Operation[], synonyms: readonly (readonly string[])[]) {
    const vocabulary = new Vocabulary();
    const profiler = new Profiler(vocabulary);
    const lastField: number[] = [];
    const naming = new Set<number>();
    let fieldCount = 0;
    for (const operation of operations) {
      const { profile, fields } = profiler.read(operation);
      const at = this.profiles.push(profile) - 1;
      for (const term of profile.path.concat(...profile.titles)) naming.add(term);
      while (this.postings.length < vocabulary.words.length) {
        this.postings.push({ operations: [], strengths: [] });
        lastField.push(0);
      }
      for (const [terms, weight] of fields) {
        fieldCount++;
        for (const term of terms) {
          if (lastField[term] !== fieldCount) this.post(term, at, weight);
          lastField[term] = fieldCount;
        }
      }
    }
    vocabulary.seal(naming);
    this.rarity = Float32Array.from(this.postings, ({ strengths }) => rarityOf(strengths, operations.length));
    this.finder = new ConceptFinder(vocabulary, Thesaurus.ofGroups(synonyms));
  }

  /** Every operation that shares something with the query, in the document's order. */
  match(text: string): Match[] {
    const query = parseQuery(text, this.finder.respell);
    const concepts = this.finder.find(query);
    const explained = this.explain(concepts);
    // A long query explains more, and the other side of the score must keep up with it.
    const scale = explained.reduce((most, value) => Math.max(most, value), 0) ** -WEIGHTS.length;
    const mentions = this.mentionsOf(concepts);
    const matches: Match[] = [];
    for (const [at, profile] of this.profiles.entries()) {
      if (explained[at] === 0) continue;
      const score = scale * explained[at]! + this.askedFor(profile, mentions) + agreement(profile, query);
      matches.push({ operation: profile.operation, score });
    }
    return matches;
  }

  /** Each further field that holds a word closes part of the gap to 1, so that repeating it gains little. */
  private post(term: number, operation: number, weight: number): void {
    const { operations, strengths } = this.postings[term]!;
    const last = operations.length - 1;
    if (last >= 0 && operations[last] === operation) {
      strengths[last]! += (1 - strengths[last]!) * weight;
    } else {
      operations.push(operation);
      strengths.push(weight);
    }
  }

  /** For each operation, the sum over the concepts of its best word for each. */
  private explain(concepts: Concept[]): Float32Array {
    const totals = new Float32Array(this.profiles.length);
    const best = new Float32Array(this.profiles.length);
    for (const { terms, weight } of concepts) {
      best.fill(0);
      const rarity = this.rarityOfConcept(terms);
      for (const [term, closeness] of terms) {
        const { operations, strengths } = this.postings[term]!;
        const worth = weight * closeness * Math.min(this.rarity[term]!, rarity);
        for (let index = 0; index < operations.length; index++) {
          const at = operations[index]!;
          const gain = worth * strengths[index]! - best[at]!;
          if (gain <= 0) continue;
          best[at]! += gain;
          totals[at]! += gain;
        }
      }
    }
    return totals;
  }

  /** A rare synonym of a common word must not count for more than the word itself. */
  private rarityOfConcept(terms: Concept['terms']): number {
    for (const [term, closeness] of terms) if (closeness === 1) return this.rarity[term]!;
    return 1;
  }

  private mentionsOf(concepts: Concept[]): Mentions {
    const perTerm = (): Float32Array => new Float32Array(this.postings.length);
    const concept = new Uint8Array(this.postings.length);
    const mentions = { concept, strength: perTerm(), verb: perTerm(), object: perTerm(), given: perTerm() };
    for (const [index, { terms, weight, role, isGiven }] of concepts.entries()) {
      for (const [term, closeness] of terms) {
        const mention = closeness ** WEIGHTS.mentionCurve * Math.min(1, WEIGHTS.mentionFloor + weight);
        if (role) mentions[role][term] = Math.max(mentions[role][term]!, mention);
        if (isGiven) mentions.given[term] = Math.max(mentions.given[term]!, mention);
        if (mention <= mentions.strength[term]!) continue;
        mentions.strength[term] = mention;
        concept[term] = index + 1;
      }
    }
    return mentions;
  }

  private askedFor({ resource, path, titles, verbs, objects, givens }: Profile, mentions: Mentions): number {
    let title = 0;
    let adjacent = adjacentPairs(path, mentions);
    for (const terms of titles) {
      title = Math.max(title, this.covered(terms, mentions));
      adjacent = Math.max(adjacent, adjacentPairs(terms, mentions));
    }
    return (
      WEIGHTS.resourceCovered * this.covered(resource, mentions) +
      WEIGHTS.pathCovered * this.covered(path, mentions) +
      WEIGHTS.titleCovered * title +
      WEIGHTS.adjacent * adjacent +
      WEIGHTS.sameVerb * bestOf(verbs, mentions.verb) +
      WEIGHTS.sameObject * bestOf(objects, mentions.object) +
      WEIGHTS.sameGiven * bestOf(givens, mentions.given)
    );
  }

  /** The share of these words that the query mentions, rare ones counting for more. */
  private covered(terms: number[], { strength }: Mentions): number {
    let mentioned = 0;
    let total = 0;
    for (const term of terms) {
      total += this.rarity[term]!;
      mentioned += this.rarity[term]! * strength[term]!;
    }
    return total && mentioned / total;
  }
}

/** From near 0 for a word that describes every operation to near 1, whatever the size of the catalog. */
function rarityOf(strengths: number[], operationCount: number): number {
  const frequency = strengths.reduce((sum, strength) => sum + strength, 1);
  return (Math.log(1 + operationCount / frequency) / Math.log(1 + operationCount)) ** WEIGHTS.rarity;
}

function adjacentPairs(terms: number[], { concept, strength }: Mentions): number {
  let pairs = 0;
  for (let at = 1; at < terms.length; at++) {
    const first = terms[at - 1]!;
    const second = terms[at]!;
    if (concept[first] !== 0 && concept[second] === concept[first]! + 1)
      pairs += strength[first]! * strength[second]!;
  }
  return pairs;
}

function bestOf(terms: number[], strengths: Float32Array): number {
  let best = 0;
  for (const term of terms) best = Math.max(best, strengths[term]!);
  return best;
}

/** How well the kind of operation suits the request, whatever its words. */
function agreement({ operation, fit, number, depth }: Profile, query: Query): number {
  let intent = 0;
  for (const name of INTENTS) intent = Math.max(intent, (fit[name] ?? 0) * (query.fit[name] ?? 0));
  return (
    WEIGHTS.intent * intent +
    (operation.isWrite ? WEIGHTS.numberOfWrite : WEIGHTS.numberOfRead) * number * query.number * intent -
    WEIGHTS.depth * depth -
    (operation.docs.deprecated ? WEIGHTS.deprecated : 0)
  );
}
