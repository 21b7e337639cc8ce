import { CONJUNCTION, DEFINITE, PREPOSITION, QUANTIFIER, SUBORDINATOR } from '../language/grammar.js';
import { lemmaOf, MAX_WORD_LENGTH, splitWords, STOP_WORDS } from '../language/words.js';

const MAX_WORDS = 48;
const PIECE =
  /"[^"]{0,200}"|“[^”]{0,200}”|(?<![\p{L}\d])'[^']{0,200}'(?![\p{L}\d])|[,;:?!—]|\.(?=\s|$)|[^\s,;:?!—]{0,200}[^\s,;:?!—.]/gu;

export interface QueryWord {
  /** In lower case and in the singular. */
  lemma: string;
  isPlural: boolean;
  /** Quoted or capitalised like a name: more likely a value to send than a word of the API. */
  isValue: boolean;
  /** In a quoted phrase: text to send, whatever it speaks of. */
  isText: boolean;
  /** In a clause that only explains the request. */
  isAside: boolean;
  /** In a phrase such as "this task", so it exists already. */
  isGiven: boolean;
  startsClause: boolean;
  role?: 'verb' | 'object';
}

/** Gives the word that a misspelt one stands for, or the word itself. */
export type Respell = (lowerCase: string) => string;

export function wordsOf(text: string, respell: Respell): QueryWord[] {
  const found: QueryWord[] = [];
  const isSentenceCase = /(^|\s)\p{Ll}/u.test(text);
  let [startsClause, startsSentence, isAside, isGiven] = [true, true, false, false];
  let meaningful = 0;
  for (const [piece] of text.matchAll(PIECE)) {
    if (/^[,;:?!—.]$/.test(piece)) {
      [startsClause, startsSentence, isAside, isGiven] = [true, piece !== ',', false, false];
      continue;
    }
    const isQuoted = /^["“']/.test(piece) && piece.length < text.trim().length;
    const isValue = isQuoted || (isSentenceCase && !startsSentence && /^\p{Lu}\p{Ll}+('s)?$/u.test(piece));
    const isText = isQuoted && piece.includes(' ');
    for (const written of splitWords(piece)) {
      if (found.length === MAX_WORDS) return found;
      if (written.length > MAX_WORD_LENGTH) continue;
      const spelt = isValue ? written.toLowerCase() : respell(written.toLowerCase());
      const lemma = lemmaOf(spelt);
      // "That" before a noun only points at it.
      const isPointer = lemma === 'that' && PREPOSITION.has(found.at(-1)?.lemma ?? '');
      if (!isValue && !isPointer && meaningful > 1 && SUBORDINATOR.has(lemma)) isAside = true;
      if (lemma === 's' && found.length > 0) found.at(-1)!.isGiven = true;
      if (STOP_WORDS.has(lemma) || DEFINITE.has(lemma) || QUANTIFIER.has(lemma))
        isGiven = DEFINITE.has(lemma);
      found.push({ lemma, isPlural: lemma !== spelt, isValue, isText, isAside, isGiven, startsClause });
      if (!STOP_WORDS.has(lemma)) meaningful++;
      startsClause = !isValue && CONJUNCTION.has(lemma);
      startsSentence = false;
    }
  }
  return found;
}
