import { GENERAL_THESAURUS, MAX_PHRASE_WORDS, type Thesaurus } from '../language/thesaurus.js';
import { intentOfVerb, PLAIN_VERBS } from '../language/verbs.js';
import { stemOf, STOP_WORDS } from '../language/words.js';
import type { Query, QueryWord } from './query.js';
import type { Vocabulary } from './vocabulary.js';
import { WEIGHTS } from './weights.js';

const PARTICLE = /^(off|out|away|down|back|up)$/;

/** One thing that a query mentions, and the catalog's words that may stand for it. */
export interface Concept {
  /** How well each word stands for it, from 0 to 1. */
  terms: Map<number, number>;
  weight: number;
  isObject: boolean;
}

/** Puts a query into one catalog's words. */
export class ConceptFinder {
  constructor(
    private readonly vocabulary: Vocabulary,
    private readonly hostThesaurus: Thesaurus,
  ) {}

  find({ words }: Query): Concept[] {
    const concepts = new Map<string, Concept>();
    const inPhrase = new Set<QueryWord>();
    const add = (key: string, terms: Concept['terms'], members: QueryWord[], factor: number): void => {
      const weight = (factor * emphasisOf(members[0]!)) / (1 + WEIGHTS.decay * concepts.size);
      const isObject = members.some(({ role }) => role === 'object');
      if (terms.size > 0 && !concepts.has(key)) concepts.set(key, { terms, weight, isObject });
    };
    for (const [at, word] of words.entries()) {
      for (const members of phrasesAt(words, at)) {
        const key = members.map(({ lemma }) => lemma).join(' ');
        const terms = this.termsOfPhrase(key);
        if (terms.size === 0) continue;
        add(key, terms, members, 1);
        for (const member of members) inPhrase.add(member);
        break;
      }
      if (STOP_WORDS.has(word.lemma) || (word.lemma === 'me' && words[at - 1]?.role === 'verb')) continue;
      const isPlain = word.role === 'verb' && PLAIN_VERBS.has(word.lemma);
      const factor = isPlain ? WEIGHTS.plainVerb : word.role === 'verb' ? WEIGHTS.verb : 1;
      add(
        word.lemma,
        this.termsOfWord(word),
        [word],
        inPhrase.has(word) ? factor * WEIGHTS.inPhrase : factor,
      );
    }
    // Operations take ids, so a thing that is given by its name has to be looked up first.
    if (
      words.some(({ isValue, lemma }) => isValue && !this.vocabulary.isNaming(lemma)) &&
      !concepts.has('search')
    ) {
      const terms = new Map<number, number>();
      this.addForms(terms, 'search', 1);
      concepts.set('search', { terms, weight: WEIGHTS.lookUp, isObject: false });
    }
    return [...concepts.values()];
  }

  private termsOfPhrase(phrase: string): Concept['terms'] {
    const terms = new Map<number, number>();
    const joined = phrase.replaceAll(' ', '');
    if (this.vocabulary.isNaming(joined)) this.addForms(terms, joined, 1);
    this.addSynonyms(terms, phrase, WEIGHTS.synonym);
    return terms;
  }

  private termsOfWord({ lemma, isValue }: QueryWord): Concept['terms'] {
    const { vocabulary } = this;
    const terms = new Map<number, number>();
    this.addForms(terms, lemma, 1);
    const isKnown = terms.size > 0 || GENERAL_THESAURUS.has(lemma) || intentOfVerb(lemma) !== undefined;
    if (isValue && !isKnown) return terms;
    const entry = baseForms(lemma).find(
      (form) => GENERAL_THESAURUS.has(form) || this.hostThesaurus.has(form),
    );
    if (entry)
      this.addSynonyms(terms, entry, vocabulary.isNaming(lemma) ? WEIGHTS.synonymOfKnown : WEIGHTS.synonym);
    for (const term of vocabulary.relatedByPart(lemma)) raise(terms, term, WEIGHTS.part);
    if (isKnown || entry) return terms;
    for (const term of vocabulary.corrections(lemma)) raise(terms, term, WEIGHTS.typo);
    return terms;
  }

  private addSynonyms(terms: Concept['terms'], key: string, generalWeight: number): void {
    for (const synonym of this.hostThesaurus.lookUp(key)) this.addForms(terms, synonym, WEIGHTS.hostSynonym);
    for (const synonym of GENERAL_THESAURUS.lookUp(key)) this.addForms(terms, synonym, generalWeight);
  }

  private addForms(terms: Concept['terms'], word: string, weight: number): void {
    const exact = this.vocabulary.idOf(word);
    if (exact !== undefined) raise(terms, exact, weight);
    for (const term of this.vocabulary.withStem(stemOf(word))) raise(terms, term, weight * WEIGHTS.stem);
  }
}

function raise(terms: Concept['terms'], term: number, weight: number): void {
  if (weight > (terms.get(term) ?? 0)) terms.set(term, weight);
}

function emphasisOf({ isValue, isAside }: QueryWord): number {
  return isValue ? WEIGHTS.value : isAside ? WEIGHTS.aside : 1;
}

/** The phrases that may start at a word, longest first; then a verb with a later particle, as in "turn it off". */
function phrasesAt(words: QueryWord[], at: number): QueryWord[][] {
  const phrases: QueryWord[][] = [];
  for (let end = Math.min(at + MAX_PHRASE_WORDS, words.length); end > at + 1; end--)
    phrases.push(words.slice(at, end));
  const particle =
    words[at]!.role === 'verb' && words.slice(at + 2, at + 7).find(({ lemma }) => PARTICLE.test(lemma));
  return particle ? [...phrases, [words[at]!, particle]] : phrases;
}

/** The word, and what it may be without -ed or -ing. */
function baseForms(word: string): string[] {
  const base = /^(.{3,})(?:ed|ing)$/.exec(word)?.[1];
  return base ? [word, base, `${base}e`, base.replace(/(.)\1$/, '$1').replace(/i$/, 'y')] : [word];
}
