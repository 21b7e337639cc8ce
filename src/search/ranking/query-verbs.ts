import {
  DEFINITE,
  DESIRE,
  isDeterminer,
  LEAD_IN,
  MODAL,
  PARTICLE,
  PRONOUN,
  QUESTION,
  SUBJECT,
} from '../language/grammar.js';
import { doubted, fitOf, type IntentFit, intentOfVerb, NOUN_VERBS, strongest } from '../language/verbs.js';
import { baseForms, STOP_WORDS } from '../language/words.js';
import type { QueryWord } from './query-words.js';

const PARTICLE_REACH = 7;
const UNDOING = fitOf('remove > act update');

export interface Verb {
  at: number;
  length: number;
  fit: IntentFit;
  /** It opens the query or follows "I want to", and so is what is asked for. */
  isRequest: boolean;
}

/** The verbs and question words that stand where a request puts one. */
export function verbsOf(words: QueryWord[]): Verb[] {
  const verbs: Verb[] = [];
  for (let at = 0; at < words.length; at++) {
    const verb = verbAt(
      words,
      at,
      verbs.some(({ isRequest }) => isRequest),
    );
    if (!verb) continue;
    verbs.push(verb);
    at += verb.length - 1;
  }
  return verbs;
}

/** A complaint such as "this should no longer be here" asks for a removal without naming one. */
export function unwantedIntent(words: QueryWord[]): IntentFit | undefined {
  const text = words.map(({ lemma }) => lemma).join(' ');
  return /\b(no longer|any longer|anymore|should not|shouldn t|by mistake|deletion$|removal$)\b/.test(text)
    ? UNDOING
    : undefined;
}

/** The particle that belongs to the verb at this place but follows its object, as in "turn it off". */
export function partedParticles(words: QueryWord[], at: number): QueryWord[] {
  return words.slice(at + 2, at + PARTICLE_REACH).filter(({ lemma }, index) => {
    const next = words[at + 3 + index];
    const isPreposition = /^(in|on|over)$/.test(lemma) && next !== undefined && !next.startsClause;
    return (PARTICLE.has(lemma) && !isPreposition) || lemma === 'into';
  });
}

function verbAt(words: QueryWord[], at: number, hasRequest: boolean): Verb | undefined {
  const { lemma, isValue, isPlural, isAside, startsClause } = words[at]!;
  const near = (offset: number): string => words[at + offset]?.lemma ?? '';
  if (isValue || isPlural || (isAside && hasRequest)) return undefined;
  if (startsClause && QUESTION.has(lemma)) {
    const asksHowTo =
      lemma === 'how' && (near(1) === 'to' || (/^(do|can)$/.test(near(1)) && SUBJECT.has(near(2))));
    const isStatement = at > 0 && !/^(wh|how)/.test(lemma);
    return asksHowTo || isStatement ? undefined : { at, length: 1, fit: fitOf('read'), isRequest: true };
  }
  const back = /..ly$/.test(near(-1)) ? -2 : -1;
  const isWanted =
    (near(back) === 'to' && DESIRE.has(near(back - 1))) ||
    (SUBJECT.has(near(back)) && MODAL.has(near(back - 1))) ||
    (near(back - 1) === 'let' && /^(me|us|s)$/.test(near(back))) ||
    /^(please|so|should|must)$/.test(near(back));
  const isLedIn = !hasRequest && (isWanted || LEAD_IN.has(near(back)) || back === -2);
  const isRequest = at === 0 || isWanted || at + back < 0;
  if (!startsClause && !isLedIn) return hasRequest ? undefined : passiveAt(words, at);
  if (lemma === 'let' && /^(me|us|s)$/.test(near(1))) return undefined;
  const meaning = meaningAt(words, at, isLedIn);
  if (!meaning) return undefined;
  const isNegated = words.slice(Math.max(0, at - 4), at).some((word) => /^(not|t|longer)$/.test(word.lemma));
  return { at, isRequest, ...meaning, ...(isNegated && isWanted && { fit: UNDOING }) };
}

/** "It has to be removed", "I want it gone". */
function passiveAt(words: QueryWord[], at: number): Verb | undefined {
  const [before = '', previous = ''] = [words[at - 2]?.lemma, words[at - 1]?.lemma];
  const isWanted =
    previous === 'be' ? /^(to|should|must)$/.test(before) : PRONOUN.has(previous) && DESIRE.has(before);
  const fit = isWanted && baseForms(words[at]!.lemma).slice(1).map(intentOfVerb).find(Boolean);
  return fit ? { at, length: 1, fit, isRequest: true } : undefined;
}

function meaningAt(
  words: QueryWord[],
  at: number,
  isLedIn: boolean,
): Pick<Verb, 'fit' | 'length'> | undefined {
  const [lemma = '', next = '', afterNext = ''] = words.slice(at, at + 3).map((word) => word.lemma);
  if (lemma === 'stop' && next.endsWith('ing')) return { fit: UNDOING, length: 1 };
  const longPhrasal = intentOfVerb(`${lemma} ${next} ${afterNext}`);
  const phrasal = longPhrasal ?? intentOfVerb(`${lemma} ${next}`);
  if (phrasal) return { fit: phrasal, length: longPhrasal ? 3 : 2 };
  const parted = partedParticles(words, at)
    .map((particle) => intentOfVerb(`${lemma} ${particle.lemma}`))
    .find(Boolean);
  if (parted) return { fit: parted, length: 1 };
  // "Make this task private" and "give my key a new name" change what exists.
  const isOnExisting =
    DEFINITE.has(next) || PRONOUN.has(next) || DEFINITE.has(afterNext) || words[at + 1]?.isIdentified;
  if (/^(make|give)$/.test(lemma) && isOnExisting) return { fit: fitOf('update > create act'), length: 1 };

  const hasObject =
    isDeterminer(next) || isLedIn || (words[at + 1]?.isValue && !words[at + 1]!.isId) === true;
  const fit = intentOfVerb(lemma) ?? unknownVerb(lemma, hasObject || PARTICLE.has(next));
  if (!fit) return undefined;
  if (!NOUN_VERBS.has(lemma) || hasObject) return { fit, length: 1 };
  // "Issue comments" names things and "ban user" asks for an act. Without a determiner it may be either.
  const last = words.at(-1)!;
  const endsInVerb = !last.isPlural && !NOUN_VERBS.has(last.lemma) && intentOfVerb(last.lemma);
  if (at > 0 || next === '' || endsInVerb) return undefined;
  return {
    fit: last.isPlural ? doubted(fitOf('read > create act')) : strongest([fit, fitOf('> read')]),
    length: 1,
  };
}

function unknownVerb(lemma: string, hasObject: boolean): IntentFit | undefined {
  if (!hasObject || STOP_WORDS.has(lemma) || isDeterminer(lemma) || /(ing|ed|ly)$/.test(lemma))
    return undefined;
  if (/^(un|dis)/.test(lemma)) return UNDOING;
  return fitOf('> act update > create > remove > read');
}
