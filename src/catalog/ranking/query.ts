import { GENERAL_THESAURUS } from '../language/thesaurus.js';
import { type IntentFit, intentOfVerb, INTENTS, NOUN_VERBS } from '../language/verbs.js';
import { lemmaOf, MAX_WORD_LENGTH, splitWords, STOP_WORDS } from '../language/words.js';
import { strongest } from './profile.js';
import { WEIGHTS } from './weights.js';

const MAX_WORDS = 48;
const PIECE =
  /"[^"]*"|“[^”]*”|(?<![\p{L}\d])'[^']*'(?![\p{L}\d])|[,;:?!—]|\.(?=\s|$)|[^\s,;:?!—]*[^\s,;:?!—.]/gu;
const words = (list: string): Set<string> => new Set(list.split(' '));
const QUESTION = words(
  'what which who whom whose when where why how whether is are was were does did has have',
);
const REQUEST = words('i we you');
const CLAUSE = words('and then so but');
const ASIDE = words(
  'because since without that which who when whenever after before if while until although',
);
const BEFORE_VERB = words(
  'to please i we you should can could must let me us just now also help lets permanently',
);
const DETERMINER = words('a an the this that these those my our all some every it them me someone on to up');
const PREPOSITION = words('of in on for from to with by at into under as about across inside between');
const PARTICLE = words('off out away down back up on');
const MANY = words('all every each list everyone everything which who enumerate browse search');

export interface QueryWord {
  /** In lower case and in the singular. */
  lemma: string;
  isPlural: boolean;
  /** Quoted or capitalised like a name: more likely a value to send than a word of the API. */
  isValue: boolean;
  /** In a clause that only explains the request. */
  isAside: boolean;
  startsClause: boolean;
  role?: 'verb' | 'object';
}

/** A query, read as a request: its words, and what it wants done to what. */
export interface Query {
  words: QueryWord[];
  fit: IntentFit;
  /** Whether it asks for many things or for one, where it says. */
  wantsList?: boolean;
}

export function parseQuery(text: string): Query {
  const words = wordsOf(text);
  const fits: IntentFit[] = [];
  let objectFrom = 0;
  for (let at = 0; at < words.length; at++) {
    const verb = verbAt(words, at, fits.length === 0);
    if (!verb) continue;
    if (fits.length === 0) objectFrom = at + verb.length;
    fits.push(fits.length === 0 ? verb.fit : scaled(verb.fit, WEIGHTS.laterIntent));
    if (!QUESTION.has(words[at]!.lemma)) words[at]!.role = 'verb';
    at += verb.length - 1;
  }
  const object = objectOf(words, objectFrom) ?? objectOf(words, 0);
  if (object) object.role = 'object';
  return {
    words,
    fit: strongest(fits.length > 0 ? fits : [unstatedIntent(words)]),
    wantsList: words.some(({ lemma }) => MANY.has(lemma)) || object?.isPlural,
  };
}

function wordsOf(text: string): QueryWord[] {
  const found: QueryWord[] = [];
  const isSentenceCase = /(^|\s)\p{Ll}/u.test(text);
  let [startsClause, startsSentence, isAside] = [true, true, false];
  for (const piece of text.match(PIECE) ?? []) {
    if (/^[,;:?!—.]$/.test(piece)) {
      [startsClause, startsSentence, isAside] = [true, piece !== ',', false];
      continue;
    }
    const isQuoted = /^["“']/.test(piece) && piece.length < text.trim().length;
    const isName = isSentenceCase && !startsSentence && /^\p{Lu}\p{Ll}+('s)?$/u.test(piece);
    for (const written of splitWords(piece)) {
      const lowerCase = written.toLowerCase();
      if (lowerCase.length > MAX_WORD_LENGTH || found.length === MAX_WORDS) continue;
      const lemma = lemmaOf(lowerCase);
      const isValue = isQuoted || isName;
      const hasObject = found.filter((word) => !STOP_WORDS.has(word.lemma)).length > 1;
      if (!isValue && hasObject && ASIDE.has(lemma)) isAside = true;
      found.push({ lemma, isPlural: lemma !== lowerCase, isValue, isAside, startsClause });
      startsClause = !isValue && CLAUSE.has(lemma);
      startsSentence = false;
    }
  }
  return found;
}

/** The verb or question word at this place, if it stands where a request puts one. */
function verbAt(
  words: QueryWord[],
  at: number,
  isFirst: boolean,
): { fit: IntentFit; length: number } | undefined {
  const { lemma, isValue, isPlural, isAside, startsClause } = words[at]!;
  const [next = '', afterNext = ''] = words.slice(at + 1, at + 3).map((word) => word.lemma);
  if (isValue || isPlural || (isAside && !isFirst)) return undefined;
  if (startsClause && QUESTION.has(lemma)) {
    const asksHowTo =
      lemma === 'how' && (next === 'to' || (/^(do|can)$/.test(next) && REQUEST.has(afterNext)));
    return asksHowTo ? undefined : { fit: { read: 1 }, length: 1 };
  }
  const previous = words[at - 1]?.lemma ?? '';
  const followsLeadIn = BEFORE_VERB.has(previous) || /..ly$/.test(previous);
  if (!startsClause && !(isFirst && followsLeadIn)) return undefined;
  if (lemma === 'like' && followsLeadIn) return undefined;
  if (lemma === 'stop' && next.endsWith('ing'))
    return { fit: { remove: 1, act: 0.8, update: 0.6 }, length: 1 };

  const phrasal = intentOfVerb(`${lemma} ${next}`);
  if (phrasal) return { fit: phrasal, length: 2 };
  for (const later of words.slice(at + 2, at + 7)) {
    const parted =
      PARTICLE.has(later.lemma) && later.lemma !== 'on' && intentOfVerb(`${lemma} ${later.lemma}`);
    if (parted) return { fit: parted, length: 1 };
  }
  const fit = intentOfVerb(lemma) ?? (DETERMINER.has(next) ? unknownVerb(lemma) : undefined);
  if (!fit) return undefined;
  if (!NOUN_VERBS.has(lemma) || DETERMINER.has(next) || followsLeadIn) return { fit, length: 1 };
  // "Issue comments" names things and "ban user" asks for an act. Without a determiner it may be either.
  const last = words.at(-1)!;
  if (!isFirst || (last !== words[at] && !NOUN_VERBS.has(last.lemma) && intentOfVerb(last.lemma)))
    return undefined;
  return last.isPlural || next === '' ? undefined : { fit: strongest([fit, { read: 0.7 }]), length: 1 };
}

function unknownVerb(lemma: string): IntentFit | undefined {
  if (STOP_WORDS.has(lemma) || DETERMINER.has(lemma) || /(ing|ed|ly)$/.test(lemma)) return undefined;
  if (/^(un|de|dis)/.test(lemma)) return { remove: 0.8, act: 0.8, update: 0.5 };
  return { act: 0.6, create: 0.5, update: 0.5, remove: 0.3, read: GENERAL_THESAURUS.has(lemma) ? 0.3 : 0.1 };
}

/** Keywords may put the verb last, as in "branch delete". With none at all, reading is the likeliest. */
function unstatedIntent(words: QueryWord[]): IntentFit {
  const verb = words.findLast(
    ({ lemma, isPlural, isValue }) =>
      !isPlural && !isValue && !NOUN_VERBS.has(lemma) && !STOP_WORDS.has(lemma) && intentOfVerb(lemma),
  );
  if (!verb) return { read: WEIGHTS.unstatedRead };
  verb.role = 'verb';
  return scaled(intentOfVerb(verb.lemma)!, verb === words.at(-1) ? 1 : WEIGHTS.laterIntent);
}

/** The last word of the first noun phrase, which in English is the thing itself. */
function objectOf(words: QueryWord[], from: number): QueryWord | undefined {
  let object: QueryWord | undefined;
  for (const word of words.slice(from)) {
    const isFiller = STOP_WORDS.has(word.lemma) || DETERMINER.has(word.lemma) || PREPOSITION.has(word.lemma);
    if (object && word.lemma !== 's' && (isFiller || word.startsClause || object.isPlural)) break;
    if (!isFiller && !word.isValue && !word.role && !(object && /(ed|ly)$/.test(word.lemma))) object = word;
  }
  return object;
}

function scaled(fit: IntentFit, factor: number): IntentFit {
  return Object.fromEntries(INTENTS.map((intent) => [intent, (fit[intent] ?? 0) * factor]));
}
