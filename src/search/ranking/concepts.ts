import { LIGHT, NAMING } from '../language/grammar.js';
import {
  GENERAL_THESAURUS,
  MAX_PHRASE_WORDS,
  REVERSE_THESAURUS,
  type Thesaurus,
} from '../language/thesaurus.js';
import { intentOfVerb, PLAIN_VERBS } from '../language/verbs.js';
import { baseForms, lemmaOf, STOP_WORDS, wordSet } from '../language/words.js';
import { partedParticles } from './query-verbs.js';
import type { Lexicon, QueryWord } from './query-words.js';
import type { Query } from './query.js';
import type { Vocabulary } from './vocabulary.js';
import { WEIGHTS } from './weights.js';

/** Words that are often said in passing. */
const PERSONAL = wordSet('my me mine own who someone somebody everyone');

export type Role = 'verb' | 'object' | 'target' | 'given' | 'identified' | 'value';

/** One thing that a query mentions, and the catalog's words that may stand for it. */
export interface Concept {
  /** How well each word stands for it, from 0 to 1. */
  terms: Map<number, number>;
  weight: number;
  roles: Role[];
}

type Terms = Concept['terms'];

/** Puts a query into one catalog's words. */
export class ConceptFinder implements Lexicon {
  /** Only entries of a thesaurus are kept, so queries cannot make it grow without end. */
  private readonly synonyms = new Map<string, Terms>();

  constructor(
    private readonly vocabulary: Vocabulary,
    private readonly hostThesaurus: Thesaurus,
  ) {}

  /** Only a word that is known in no form counts as misspelt. */
  respell(word: string): string {
    const lemma = lemmaOf(word);
    // A verb without its last "e" has the verb's stem, and so would pass for a form of it.
    const isClipped = !intentOfVerb(word) && this.vocabulary.idOf(word) === undefined;
    if (isClipped && word.length > 3 && intentOfVerb(`${word}e`)) return `${word}e`;
    const isKnown =
      STOP_WORDS.has(lemma) ||
      this.vocabulary.formsOf(lemma).length > 0 ||
      baseForms(lemma).some((form) => this.hasSynonyms(form) || intentOfVerb(form));
    return isKnown ? word : (this.vocabulary.correction(word) ?? word);
  }

  isKnown(lemma: string): boolean {
    return (
      this.vocabulary.isNaming(lemma) ||
      this.vocabulary.isNaming(lemma.replaceAll(' ', '')) ||
      this.hasSynonyms(lemma)
    );
  }

  find({ words }: Query): Concept[] {
    const concepts = new Map<string, Concept>();
    const inPhrase = new Set<QueryWord>();
    const add = (key: string, terms: Terms, members: QueryWord[], weight: number): void => {
      // A word that the API lacks is kept, since it is a part of the query that nothing explains.
      if (terms.size === 0 && members[0]!.isValue) return;
      const last = members.at(-1)!;
      const roles: Role[] = members.flatMap(({ role }) => role ?? []).slice(0, 1);
      if (last.isGiven) roles.push('given');
      if (last.isIdentified && last.role !== 'verb') roles.push('identified');
      if (last.shape) roles.push('value');
      const known = concepts.get(key);
      concepts.set(key, {
        terms,
        weight: Math.max(weight, known?.weight ?? 0),
        roles: [...(known?.roles ?? []), ...roles],
      });
    };
    for (const [at, word] of words.entries()) {
      if (word.shape) {
        const terms: Terms = new Map();
        for (const [at, name] of word.shape.entries())
          this.addForms(terms, name, at === 0 ? 1 : WEIGHTS.synonym);
        add(word.shape.join(), terms, [word], 1);
      }
      if (word.shape || word.isId || NAMING.has(word.lemma)) continue;
      for (const members of phrasesAt(words, at)) {
        const key = members.map(({ lemma }) => lemma).join(' ');
        const terms = this.termsOfPhrase(key);
        if (terms.size === 0) continue;
        add(key, terms, members, word.isValue ? WEIGHTS.value : 1);
        for (const member of members) inPhrase.add(member);
        break;
      }
      if (STOP_WORDS.has(word.lemma) && word.role !== 'verb' && !PERSONAL.has(word.lemma)) continue;
      if (word.lemma === 'me' && words[at - 1]?.role === 'verb') continue;
      add(word.lemma, this.termsOfWord(word), [word], inPhrase.has(word) ? WEIGHTS.value : weightOf(word));
    }
    // Operations take ids, so a thing that is given by its name has to be looked up first.
    const hasName = words.some(
      ({ isValue, isId, shape, lemma }) => isValue && !isId && !shape && !this.vocabulary.isNaming(lemma),
    );
    if (hasName && !concepts.has('search')) {
      concepts.set('search', {
        terms: this.addForms(new Map(), 'search', 1),
        weight: WEIGHTS.light,
        roles: [],
      });
    }
    return withoutEchoes([...concepts.values()]);
  }

  private termsOfPhrase(phrase: string): Terms {
    const terms: Terms = new Map();
    const joined = phrase.replaceAll(' ', '');
    if (this.vocabulary.isNaming(joined)) this.addForms(terms, joined, 1);
    const [first = '', ...rest] = phrase.split(' ');
    for (const form of baseForms(first)) this.addSynonyms(terms, [form, ...rest].join(' '), WEIGHTS.synonym);
    return terms;
  }

  private termsOfWord({ lemma, isValue }: QueryWord): Terms {
    const { vocabulary } = this;
    const terms = this.addForms(new Map(), lemma, 1);
    const forms = baseForms(lemma);
    const entry = forms.find((form) => this.hasSynonyms(form));
    if (isValue && terms.size === 0 && !entry) return terms;
    const weight = vocabulary.isNaming(lemma) ? WEIGHTS.distant : WEIGHTS.synonym;
    if (entry) this.addSynonyms(terms, entry, weight);
    if (entry && entry !== lemma) this.addForms(terms, entry, WEIGHTS.stem);
    // APIs undo a thing by deleting it: to unlock is to delete a lock.
    const undone = /^un(.{3,})/.exec(lemma)?.[1];
    if (undone && !vocabulary.isNaming(lemma)) this.addForms(terms, undone, WEIGHTS.stem);
    for (const term of vocabulary.relatedByPart(lemma)) raise(terms, term, WEIGHTS.distant);
    return terms;
  }

  private hasSynonyms(key: string): boolean {
    return GENERAL_THESAURUS.has(key) || this.hostThesaurus.has(key);
  }

  private addSynonyms(terms: Terms, key: string, generalWeight: number): void {
    if (!this.hasSynonyms(key) && !REVERSE_THESAURUS.has(key)) return;
    const entry = `${generalWeight} ${key}`;
    if (!this.synonyms.has(entry)) this.synonyms.set(entry, this.synonymsOf(key, generalWeight));
    for (const [term, closeness] of this.synonyms.get(entry)!) raise(terms, term, closeness);
  }

  private synonymsOf(key: string, generalWeight: number): Terms {
    const terms: Terms = new Map();
    for (const synonym of this.hostThesaurus.lookUp(key)) this.addForms(terms, synonym, WEIGHTS.hostSynonym);
    for (const synonym of REVERSE_THESAURUS.lookUp(key)) this.addForms(terms, synonym, WEIGHTS.distant);
    for (const synonym of GENERAL_THESAURUS.lookUp(key)) {
      this.addForms(terms, synonym, generalWeight);
      for (const further of GENERAL_THESAURUS.lookUp(synonym)) this.addForms(terms, further, WEIGHTS.remote);
    }
    return terms;
  }

  private addForms(terms: Terms, word: string, weight: number): Terms {
    for (const [term, kinship] of this.vocabulary.formsOf(word))
      raise(terms, term, weight * { same: 1, stem: WEIGHTS.stem, root: WEIGHTS.distant }[kinship]);
    return terms;
  }
}

function raise(terms: Terms, term: number, weight: number): void {
  if (weight > (terms.get(term) ?? 0)) terms.set(term, weight);
}

function weightOf({ lemma, role, isValue }: QueryWord): number {
  if (isValue) return WEIGHTS.value;
  // "Post" and "list" say little, except as the thing itself.
  if (role === 'object' || role === 'target') return 1;
  return PLAIN_VERBS.has(lemma) || PERSONAL.has(lemma) || LIGHT.has(lemma) ? WEIGHTS.light : 1;
}

/** A word of the catalog counts in full only for the concept that it stands for best. */
function withoutEchoes(concepts: Concept[]): Concept[] {
  const owners = new Map<number, Concept>();
  const claim = (concept: Concept, term: number): number => concept.weight * concept.terms.get(term)!;
  for (const concept of concepts) {
    for (const term of concept.terms.keys()) {
      const owner = owners.get(term);
      if (!owner || claim(concept, term) > claim(owner, term)) owners.set(term, concept);
    }
  }
  for (const concept of concepts) {
    for (const [term, closeness] of concept.terms) {
      if (owners.get(term) !== concept && closeness < 1) concept.terms.set(term, closeness * WEIGHTS.distant);
    }
  }
  return concepts;
}

/** The phrases that may start at a word, longest first; then a verb with each later particle. */
function phrasesAt(words: QueryWord[], at: number): QueryWord[][] {
  const phrases: QueryWord[][] = [];
  for (let end = Math.min(at + MAX_PHRASE_WORDS, words.length); end > at + 1; end--)
    phrases.push(words.slice(at, end));
  const verb = words[at]!;
  return verb.role === 'verb'
    ? [...phrases, ...partedParticles(words, at).map((particle) => [verb, particle])]
    : phrases;
}
