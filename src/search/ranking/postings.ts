import type { Concept } from './concepts.js';
import { WEIGHTS } from './weights.js';

/** A field with more words than is usual for its kind says less with each. */
const USUAL_WORDS = { line: 8, text: 40 };

/** The words in one part of an operation. */
export type Field = [weight: keyof typeof WEIGHTS.fields, terms: number[], kind?: keyof typeof USUAL_WORDS];

/** The inverted index: for each word, the operations that hold it, and how much it says about each. */
export class Postings {
  /** From near 0 for a word that describes every operation to near 1, whatever the size of the catalog. */
  readonly rarity: Float32Array;
  private readonly lists: { operations: number[]; strengths: number[] }[];

  constructor(fieldsByOperation: Field[][], termCount: number) {
    this.lists = Array.from({ length: termCount }, () => ({ operations: [], strengths: [] }));
    const lastField = new Uint32Array(termCount);
    let fieldCount = 0;
    for (const [at, fields] of fieldsByOperation.entries()) {
      for (const [name, terms, kind] of fields) {
        const weight =
          WEIGHTS.fields[name] * (kind ? Math.min(1, Math.sqrt(USUAL_WORDS[kind] / terms.length)) : 1);
        fieldCount++;
        for (const term of terms) {
          if (lastField[term] !== fieldCount) this.post(term, at, weight);
          lastField[term] = fieldCount;
        }
      }
    }
    const count = fieldsByOperation.length;
    this.rarity = Float32Array.from(this.lists, ({ strengths }) => {
      const frequency = strengths.reduce((sum, strength) => sum + strength, 1);
      return Math.sqrt(Math.log(1 + count / frequency) / Math.log(1 + count));
    });
  }

  /** Sets, for each operation, how much its best word for the concept is worth. */
  explain({ terms, weight }: Concept, worths: Float32Array): void {
    worths.fill(0);
    // A rare synonym of a common word must not count for more than the word itself.
    const own = [...terms].find(([, closeness]) => closeness === 1)?.[0];
    const ceiling = own === undefined ? 1 : this.rarity[own]!;
    for (const [term, closeness] of terms) {
      const { operations, strengths } = this.lists[term]!;
      const worth = weight * closeness * Math.min(this.rarity[term]!, ceiling);
      for (let index = 0; index < operations.length; index++) {
        const at = operations[index]!;
        worths[at] = Math.max(worths[at]!, worth * strengths[index]!);
      }
    }
  }

  /** Each further field that holds a word closes part of the gap to 1, so that repeating it gains little. */
  private post(term: number, operation: number, weight: number): void {
    const { operations, strengths } = this.lists[term]!;
    const last = operations.length - 1;
    if (last >= 0 && operations[last] === operation) {
      strengths[last]! += (1 - strengths[last]!) * weight;
    } else {
      operations.push(operation);
      strengths.push(weight);
    }
  }
}
