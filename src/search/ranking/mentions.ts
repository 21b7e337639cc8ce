import type { Concept, Role } from './concepts.js';

/** What a query makes of each word of the catalog. Each measure is from 0 to 1. */
export class Mentions {
  readonly strengths: Float32Array;
  /** The same, for the query's words that have each part in the sentence. */
  readonly byRole: Record<Role, Float32Array | undefined> = {
    verb: undefined,
    object: undefined,
    target: undefined,
    given: undefined,
    identified: undefined,
    value: undefined,
  };
  /** Which concept mentions a word best, counted from 1. */
  private readonly concepts: Uint8Array;

  constructor(
    concepts: Concept[],
    private readonly rarity: Float32Array,
  ) {
    this.strengths = new Float32Array(rarity.length);
    this.concepts = new Uint8Array(rarity.length);
    for (const [index, { terms, weight, roles }] of concepts.entries()) {
      const inRoles = roles.map((role) => (this.byRole[role] ??= new Float32Array(rarity.length)));
      for (const [term, closeness] of terms) {
        // A word that is mentioned at all counts for more than its share of the query.
        const strength = Math.sqrt(closeness * weight);
        for (const strengths of inRoles) strengths[term] = Math.max(strengths[term]!, strength);
        if (strength <= this.strengths[term]!) continue;
        this.strengths[term] = strength;
        this.concepts[term] = index + 1;
      }
    }
  }

  /** The share of these words that the query mentions, rare ones counting for more. */
  covered(terms: number[]): number {
    let mentioned = 0;
    let total = 0;
    for (const term of terms) {
      total += this.rarity[term]!;
      mentioned += this.rarity[term]! * this.strengths[term]!;
    }
    return total && mentioned / total;
  }

  /** How many neighbours among these words are neighbours in the query too. */
  adjacentPairs(terms: number[]): number {
    const { concepts, strengths } = this;
    let pairs = 0;
    for (let at = 1; at < terms.length; at++) {
      const first = terms[at - 1]!;
      const second = terms[at]!;
      if (concepts[first] !== 0 && concepts[second] === concepts[first]! + 1)
        pairs += strengths[first]! * strengths[second]!;
    }
    return pairs;
  }
}

/** How well the query mentions any of these words. */
export function bestOf(terms: number[], strengths: Float32Array | undefined): number {
  let best = 0;
  if (strengths) for (const term of terms) best = Math.max(best, strengths[term]!);
  return best;
}
