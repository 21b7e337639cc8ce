import { wordSet } from './words.js';

// The small words that give an English request its structure.

export const QUESTION = wordSet(
  'what which who whom whose when where why how whether is are was were does did has have',
);
export const CONJUNCTION = wordSet('and then so but');
/** Opens a clause that explains the request rather than makes it. */
export const SUBORDINATOR = wordSet(
  'because since without that which who when whenever after before if while until although rather instead',
);
export const SUBJECT = wordSet('i we you');
export const MODAL = wordSet('can could should must may do would will shall');
export const DESIRE = wordSet('want need like have has had wish trying going how able time way');
/** May stand between the start of a request and its verb. */
export const LEAD_IN = wordSet('to please should must just now also help lets first');
export const DEFINITE = wordSet('the this that these those my our its their his her existing');
export const PRONOUN = wordSet('it them me us him her someone somebody everyone everything something');
export const QUANTIFIER = wordSet('a an all some every each another any one two several many multiple');
export const PREPOSITION = wordSet(
  'of in on for from to with by at into onto under as about across inside between through over per off out up',
);
export const PARTICLE = wordSet('off out away down back up in on over again');
/** What follows one of these is a name. */
export const NAMING = wordSet('named called titled');
/** Nouns and adjectives that leave the naming to the next word, as in "details of a new task". */
export const LIGHT = wordSet(
  'detail info information list kind new existing single whole entire full own given extra thing',
);
export const ASKS_FOR_MANY = wordSet(
  'all every each list everyone everything who enumerate browse search several',
);
export const ASKS_FOR_ONE = wordSet('id detail one single specific particular inspect whether');

export function isDeterminer(word: string): boolean {
  return DEFINITE.has(word) || QUANTIFIER.has(word) || PRONOUN.has(word);
}
