import type { Host } from '../../hosts/index.js';
import type { Operation } from '../../catalog/index.js';
import { GENERAL_THESAURUS, Thesaurus } from '../language/thesaurus.js';
import { type Concept, ConceptFinder } from './concepts.js';
import { bestOf, Mentions } from './mentions.js';
import { Postings } from './postings.js';
import { type Profile, Profiler } from './profile.js';
import { parseQuery, type Query } from './query.js';
import { signalsOf } from './signals.js';
import { Vocabulary } from './vocabulary.js';
import { WEIGHTS } from './weights.js';

export interface Match {
  operation: Operation;
  score: number;
  /** Too little of the query and of the operation agree to rely on it. */
  isWeak: boolean;
  /** It removes something, and the query did not ask to remove or end anything. */
  destroysUnasked: boolean;
}

/**
 * An index over one host's operations. A score has two sides: how much of the query
 * the operation explains, and the signals of whether it is what the query asked for.
 */
export class SearchIndex {
  private readonly profiles: Profile[];
  private readonly postings: Postings;
  private readonly finder: ConceptFinder;
  /** For each operation, the first one with the same topic. */
  private readonly topics: number[];

  constructor(operations: readonly Operation[], { adapter, synonyms }: Host) {
    const vocabulary = new Vocabulary();
    const profiler = new Profiler(vocabulary, operations, adapter);
    const read = operations.map((operation) => profiler.read(operation));
    this.profiles = read.map(({ profile }) => profile);
    vocabulary.seal(this.profiles.flatMap(({ path, titles }) => path.concat(...titles)));
    this.postings = new Postings(
      read.map(({ fields }) => fields),
      vocabulary.words.length,
    );
    this.finder = new ConceptFinder(
      vocabulary,
      Thesaurus.ofGroups([...(adapter.synonyms ?? []), ...synonyms]),
    );
    const firsts = new Map(this.profiles.map(({ topic }, at) => [topic, at] as const).reverse());
    this.topics = this.profiles.map(({ topic }) => firsts.get(topic)!);
  }

  /** Every operation that shares enough with the query, in the document's order. */
  match(text: string): Match[] {
    const query = parseQuery(text, this.finder);
    const concepts = this.finder.find(query);
    const { byOperation, byTopic } = this.explain(concepts);
    const floor = WEIGHTS.relevant * byOperation.reduce((most, value) => Math.max(most, value), 0);
    const asked = concepts.reduce((sum, { weight }) => sum + weight, 0);
    const mentions = new Mentions(concepts, this.postings.rarity);
    const convincing = WEIGHTS.convincing / (concepts.length > 1 ? 1 : 2);
    const matches: Match[] = [];
    for (let at = 0; at < this.profiles.length; at++) {
      const profile = this.profiles[at]!;
      const explained = byOperation[at]!;
      if (explained <= floor) continue;
      const share = explained / asked;
      const topicExplained = byTopic[this.topics[at]!]!;
      const score = explained + signalsOf(profile, { query, mentions, share, topicExplained });
      matches.push({
        operation: profile.operation,
        score,
        // A score grows with the length of the query, so what does not grow counts once more.
        isWeak: score + (share + bestOf(profile.objects, mentions.byRole.object)) / 2 < convincing,
        destroysUnasked: profile.isDestructive && !query.asksToEnd && !this.isAskedByVerb(profile, query),
      });
    }
    return matches;
  }

  /** The sum over the concepts of the best word for each, in each operation and in each topic. */
  private explain(concepts: Concept[]): { byOperation: Float32Array; byTopic: Float32Array } {
    const perOperation = (): Float32Array => new Float32Array(this.profiles.length);
    const [byOperation, byTopic, worths, topicWorths] = [
      perOperation(),
      perOperation(),
      perOperation(),
      perOperation(),
    ];
    for (const concept of concepts) {
      this.postings.explain(concept, worths);
      topicWorths.fill(0);
      for (let at = 0; at < worths.length; at++) {
        const topic = this.topics[at]!;
        const gain = Math.max(0, worths[at]! - topicWorths[topic]!);
        byOperation[at]! += worths[at]!;
        topicWorths[topic]! += gain;
        byTopic[topic]! += gain;
      }
    }
    return { byOperation, byTopic };
  }

  /** "Clean up" does not ask for any DELETE, but it does ask for one that prunes. */
  private isAskedByVerb({ ownVerbs }: Profile, { words }: Query): boolean {
    return words.some(
      ({ role, lemma }) =>
        role === 'verb' && ownVerbs.some((verb) => verb === lemma || GENERAL_THESAURUS.joins(lemma, verb)),
    );
  }
}
