import {
  ASKS_FOR_MANY,
  ASKS_FOR_ONE,
  isDeterminer,
  LIGHT,
  PREPOSITION,
  QUESTION,
} from '../language/grammar.js';
import {
  doubted,
  fitOf,
  type IntentFit,
  intentOfVerb,
  mayEnd,
  NOUN_VERBS,
  strongest,
} from '../language/verbs.js';
import { STOP_WORDS, wordSet } from '../language/words.js';
import { unwantedIntent, verbsOf } from './query-verbs.js';
import { type Lexicon, type QueryWord, wordsOf } from './query-words.js';

/** Words that ask for an end, although they are no verb of removing. */
const ENDING =
  /^(delet(ion|ing)|remov(al|ing)|cancell?ation|revocation|disable|deactivate|logout|un(mute|hide|archive))$/;
const PLACE = wordSet('to from in into on off of for');
const PLAIN_ENGLISH: Lexicon = { respell: (word) => word, isKnown: () => true };

/** A query, read as a request: its words, and what it wants done to what. */
export interface Query {
  words: QueryWord[];
  fit: IntentFit;
  /** From -1 when it asks for one thing to 1 when it asks for many. */
  number: number;
  hasId: boolean;
  /** It asks to remove or end something. */
  asksToEnd: boolean;
}

export function parseQuery(text: string, lexicon = PLAIN_ENGLISH): Query {
  const words = wordsOf(text, lexicon);
  const verbs = verbsOf(words);
  const main = verbs.find(({ isRequest }) => isRequest) ?? verbs[0];
  const later = verbs.filter(({ at }) => main && at > main.at);
  for (const { at } of main ? [main, ...later] : [])
    if (!QUESTION.has(words[at]!.lemma)) words[at]!.role = 'verb';
  const fit = main
    ? strongest([main.fit, ...later.map((verb) => doubted(verb.fit))])
    : (unwantedIntent(words) ?? unstatedIntent(words));

  const stated = main && objectOf(words, main.at + main.length);
  const isOfValue = main && words[main.at + main.length]?.isValue;
  const named = stated ?? (isOfValue ? undefined : objectOf(words, 0));
  const object = named ?? words.findLast(({ lemma, role, isValue }) => LIGHT.has(lemma) && !role && !isValue);
  if (object) object.role = 'object';
  // In "add X to Y" and "take X from Y", Y is where it happens.
  const preposition = words.findIndex(
    ({ lemma, isValue }, at) => main && at > main.at + main.length && !isValue && PLACE.has(lemma),
  );
  const target = preposition > 0 ? objectOf(words, preposition + 1) : undefined;
  if (target) target.role = 'target';
  // What comes before a request that names its own object is only the story behind it.
  const requestStart = stated
    ? words.findLastIndex(({ startsClause }, at) => startsClause && at <= main.at)
    : 0;
  for (const word of words.slice(0, requestStart)) word.isAside = true;
  return {
    words,
    fit,
    number: numberOf(words, object),
    hasId: words.some(({ isId }) => isId),
    asksToEnd:
      mayEnd(fit) || words.some(({ lemma, isValue, isAside }) => !isValue && !isAside && ENDING.test(lemma)),
  };
}

/** The last word of the first noun phrase, which in English is the thing itself. */
function objectOf(words: QueryWord[], from: number): QueryWord | undefined {
  let object: QueryWord | undefined;
  for (let at = from; at < words.length; at++) {
    const word = words[at]!;
    const { lemma } = word;
    if (!object && /^(it|them)$/.test(lemma) && from > 0) return undefined;
    // In "add Jane to the team", the object was the value.
    if (!object && PREPOSITION.has(lemma) && words[at - 1]?.isValue && from > 0) return undefined;
    const isFiller = STOP_WORDS.has(lemma) || isDeterminer(lemma) || PREPOSITION.has(lemma);
    if (object && lemma !== 's' && (isFiller || word.startsClause || word.isId || object.isPlural)) break;
    const isNoun = !isFiller && !word.isValue && !word.role && !LIGHT.has(lemma) && !/^\d/.test(lemma);
    if (isNoun && !(object ? /(ed|ly)$/ : /[^e]ed$/).test(lemma)) object = word;
  }
  return object;
}

/** Keywords may put the verb last, as in "branch delete". With none at all, reading is the likeliest. */
function unstatedIntent(words: QueryWord[]): IntentFit {
  const verb = words.findLast(
    ({ lemma, isPlural, isValue }) => !isPlural && !isValue && !NOUN_VERBS.has(lemma) && intentOfVerb(lemma),
  );
  if (!verb) return fitOf(words.some(({ isPlural }) => isPlural) ? '> read' : '> read > > create act');
  verb.role = 'verb';
  return verb === words.at(-1) ? intentOfVerb(verb.lemma)! : doubted(intentOfVerb(verb.lemma)!);
}

function numberOf(words: QueryWord[], object: QueryWord | undefined): number {
  const says = (cues: ReadonlySet<string>): boolean =>
    words.some(({ lemma, isAside }) => !isAside && cues.has(lemma));
  const isMany = says(ASKS_FOR_MANY);
  if (isMany !== says(ASKS_FOR_ONE)) return isMany ? 1 : -1;
  return object?.isPlural
    ? 1
    : object && words.some(({ role }) => role === 'verb') && !NOUN_VERBS.has(words[0]!.lemma)
      ? -1
      : 0;
}
