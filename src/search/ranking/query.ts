import {
  ASKS_FOR_MANY,
  ASKS_FOR_ONE,
  isDeterminer,
  LIGHT,
  PREPOSITION,
  QUESTION,
} from '../language/grammar.js';
import { type IntentFit, intentOfVerb, NOUN_VERBS, scaled, strongest } from '../language/verbs.js';
import { STOP_WORDS } from '../language/words.js';
import { unwantedIntent, verbsOf } from './query-verbs.js';
import { type QueryWord, type Respell, wordsOf } from './query-words.js';
import { WEIGHTS } from './weights.js';

/** A query, read as a request: its words, and what it wants done to what. */
export interface Query {
  words: QueryWord[];
  fit: IntentFit;
  /** From -1 when it asks for one thing to 1 when it asks for many. */
  number: number;
}

export function parseQuery(text: string, respell: Respell = (word) => word): Query {
  const words = wordsOf(text, respell);
  const verbs = verbsOf(words);
  const main = verbs.find(({ isRequest }) => isRequest) ?? verbs[0];
  const later = verbs.filter(({ at }) => main && at > main.at);
  for (const { at } of main ? [main, ...later] : [])
    if (!QUESTION.has(words[at]!.lemma)) words[at]!.role = 'verb';
  const fit = main
    ? strongest([main.fit, ...later.map((verb) => scaled(verb.fit, WEIGHTS.laterIntent))])
    : (unwantedIntent(words) ?? unstatedIntent(words));

  const stated = main && objectOf(words, main.at + main.length);
  const object = stated ?? objectOf(words, 0);
  if (object) object.role = 'object';
  // What comes before a request that names its own object is only the story behind it.
  const requestStart = stated
    ? words.findLastIndex(({ startsClause }, at) => startsClause && at <= main.at)
    : 0;
  for (const word of words.slice(0, requestStart)) word.isAside = true;
  return { words, fit, number: numberOf(words, object) };
}

/** The last word of the first noun phrase, which in English is the thing itself. */
export function objectOf(words: QueryWord[], from: number): QueryWord | undefined {
  let object: QueryWord | undefined;
  for (const word of words.slice(from)) {
    const { lemma } = word;
    if (!object && /^(it|them)$/.test(lemma) && from > 0) return undefined;
    const isFiller = STOP_WORDS.has(lemma) || isDeterminer(lemma) || PREPOSITION.has(lemma);
    if (object && lemma !== 's' && (isFiller || word.startsClause || object.isPlural)) break;
    const isNoun = !isFiller && !word.isValue && !word.role && !LIGHT.has(lemma) && !/^\d/.test(lemma);
    if (isNoun && !(object && /(ed|ly)$/.test(lemma))) object = word;
  }
  return object;
}

/** Keywords may put the verb last, as in "branch delete". With none at all, reading is the likeliest. */
function unstatedIntent(words: QueryWord[]): IntentFit {
  const verb = words.findLast(
    ({ lemma, isPlural, isValue }) => !isPlural && !isValue && !NOUN_VERBS.has(lemma) && intentOfVerb(lemma),
  );
  if (!verb) return { read: WEIGHTS.unstatedRead };
  verb.role = 'verb';
  return scaled(intentOfVerb(verb.lemma)!, verb === words.at(-1) ? 1 : WEIGHTS.laterIntent);
}

function numberOf(words: QueryWord[], object: QueryWord | undefined): number {
  const says = (cues: ReadonlySet<string>): boolean =>
    words.some(({ lemma, isAside }) => !isAside && cues.has(lemma));
  const isMany = says(ASKS_FOR_MANY);
  if (isMany !== says(ASKS_FOR_ONE)) return isMany ? 1 : -1;
  return object?.isPlural ? 1 : object ? -WEIGHTS.singular : 0;
}
