import { CONJUNCTION, DEFINITE, NAMING, PREPOSITION, QUANTIFIER, SUBORDINATOR } from '../language/grammar.js';
import { shapeOf } from '../language/value-shapes.js';
import { lemmaOf, lemmasOf, MAX_WORD_LENGTH, splitWords, STOP_WORDS } from '../language/words.js';

const MAX_WORDS = 48;
/** A quotation, a run without spaces, or a mark of punctuation. */
const PIECE =
  /"[^"]{0,200}"|“[^”]{0,200}”|(?<![\p{L}\d])'[^']{0,200}'(?![\p{L}\d])|(?:[^\s,;?!—()]|,(?=\d{3})){0,200}[^\s,;:?!—.()]|[,;:?!—.]/gu;
/** Stands in the sentence for a value that has no words, such as an id. */
const NO_WORD = '#';

export interface QueryWord {
  /** In lower case and in the singular. */
  lemma: string;
  isPlural: boolean;
  /** A name, an id or a quotation: more likely something to send than a word of the API. */
  isValue: boolean;
  /** For a value such as an address or a date, the words that APIs have for it. */
  shape?: string[];
  isId: boolean;
  /** In a clause that only explains the request. */
  isAside: boolean;
  /** In a phrase such as "this task" or "task 7", so it exists already. */
  isGiven: boolean;
  /** Followed by its id. */
  isIdentified?: boolean;
  startsClause: boolean;
  role?: 'verb' | 'object' | 'target';
}

/** What reading a query needs to know of an API's words. */
export interface Lexicon {
  /** Gives the word that a misspelt one stands for, or the word itself. */
  respell(lowerCase: string): string;
  isKnown(lemma: string): boolean;
}

export function wordsOf(text: string, lexicon: Lexicon): QueryWord[] {
  const found: QueryWord[] = [];
  const isSentenceCase = /(^|\s)\p{Ll}/u.test(text);
  let [startsClause, startsSentence, isAside, isGiven] = [true, true, false, false];
  let meaningful = 0;
  for (const [piece] of text.matchAll(PIECE)) {
    if (found.length >= MAX_WORDS) break;
    if (/^[,;:?!—.]$/.test(piece)) {
      [startsClause, startsSentence, isAside, isGiven] = [true, piece !== ',', false, false];
      continue;
    }
    const isAlone = piece.length === text.trim().length;
    const isQuoted = /^["“']/.test(piece) && !isAlone;
    const bare = isQuoted ? piece.slice(1, -1) : piece;
    const shape = isSentenceCase || !/^[A-Z]+$/.test(bare) ? shapeOf(bare) : undefined;
    const isId = !shape && isIdentifier(bare, lexicon);
    const isName =
      NAMING.has(found.at(-1)?.lemma ?? '') ||
      (isSentenceCase && !startsSentence && looksLikeName(bare, lexicon));
    const isValue = isQuoted || isId || isName || shape !== undefined;
    // An id such as "user-42" may say what it is the id of.
    const written = shape
      ? [NO_WORD]
      : isId
        ? [...splitWords(/^([a-z]{3,}[_-])*/.exec(bare)![0]), NO_WORD]
        : splitWords(piece);
    for (const word of written.slice(0, MAX_WORDS - found.length)) {
      if (word.length > MAX_WORD_LENGTH) continue;
      const spelt = isValue ? word.toLowerCase() : lexicon.respell(word.toLowerCase());
      const lemma = lemmaOf(spelt);
      const previous = found.at(-1);
      // "That" before a noun only points at it.
      const isPointer = lemma === 'that' && PREPOSITION.has(previous?.lemma ?? '');
      if (!isValue && !isPointer && meaningful > 1 && SUBORDINATOR.has(lemma)) isAside = true;
      if (lemma === 's' && previous) previous.isGiven = true;
      if (STOP_WORDS.has(lemma) || DEFINITE.has(lemma) || QUANTIFIER.has(lemma))
        isGiven = DEFINITE.has(lemma);
      if (
        isId &&
        word === NO_WORD &&
        previous &&
        !startsClause &&
        !previous.isPlural &&
        !STOP_WORDS.has(previous.lemma)
      )
        previous.isIdentified = true;
      found.push({
        lemma,
        isPlural: lemma !== spelt,
        isValue,
        shape,
        isId: isId && word === NO_WORD,
        isAside,
        isGiven,
        startsClause,
      });
      if (!STOP_WORDS.has(lemma)) meaningful++;
      startsClause = !isValue && CONJUNCTION.has(lemma);
      startsSentence = false;
    }
  }
  return found;
}

/** It has a digit, and is no word of the API such as "oauth2" or "2fa". */
function isIdentifier(piece: string, lexicon: Lexicon): boolean {
  if (!/\d/.test(piece) || !/^[!-~]+$/.test(piece)) return false;
  return (
    !/^([a-z]+\d{1,3}|\d[a-z]+)$/i.test(piece) ||
    !lemmasOf(piece).every((part) => lexicon.isKnown(part) || /^\d+$/.test(part))
  );
}

/** Capitalised, or written like `dark-mode`, `acme/web` or `API_KEY` with a part that the API does not know. */
function looksLikeName(piece: string, lexicon: Lexicon): boolean {
  if (/^\p{Lu}\p{Ll}+('s)?$/u.test(piece)) return true;
  const lemmas = lemmasOf(piece);
  const isKnown =
    lexicon.isKnown(lemmas.join(' ')) ||
    lemmas.every((lemma) => STOP_WORDS.has(lemma) || lexicon.isKnown(lemma));
  return /\w[-_/]\w|^[A-Z]{2,}$/.test(piece) && !isKnown;
}
