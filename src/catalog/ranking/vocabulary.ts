import distances from 'natural/lib/natural/distance/levenshtein_distance.js';
import { MAX_WORD_LENGTH, singular, splitWords, stemOf, STOP_WORDS } from '../language/words.js';

const NO_TERM = -1;
const MIN_PART = 3;
const MIN_ABBREVIATION = 4;

/** The words of one catalog, each with a number, and the ways from a query's word to them. */
export class Vocabulary {
  readonly words: string[] = [];
  private readonly ids = new Map<string, number>();
  private readonly bySpelling = new Map<string, number>();
  private readonly byStem = new Map<string, number[]>();
  private readonly byPart = new Map<string, number[]>();
  private readonly naming = new Set<number>();
  private readonly spellings: { id: number; word: string; letters: number }[] = [];

  /** The numbers of a text's words, in order. New words are added. */
  add(text: string): number[] {
    const terms: number[] = [];
    for (const spelling of splitWords(text)) {
      let id = this.bySpelling.get(spelling);
      if (id === undefined) this.bySpelling.set(spelling, (id = this.intern(spelling.toLowerCase())));
      if (id !== NO_TERM) terms.push(id);
    }
    return terms;
  }

  /** Ends the adding. `naming` are the words of paths and titles, which queries are most likely after. */
  seal(naming: Iterable<number>): void {
    this.bySpelling.clear();
    for (const id of naming) this.naming.add(id);
    for (const [id, word] of this.words.entries()) append(this.byStem, stemOf(word), id);
    for (const id of this.naming) {
      const word = this.words[id]!;
      this.spellings.push({ id, word, letters: lettersOf(word) });
      for (const part of this.halvesOf(word)) append(this.byPart, part, id);
    }
  }

  idOf(word: string): number | undefined {
    return this.ids.get(word);
  }

  isNaming(word: string): boolean {
    return this.naming.has(this.ids.get(word) ?? NO_TERM);
  }

  withStem(stem: string): number[] {
    return this.byStem.get(stem) ?? [];
  }

  /** Compounds that hold the word, its own halves, and what it abbreviates or is abbreviated to. */
  relatedByPart(word: string): number[] {
    const related = [...(this.byPart.get(word) ?? [])];
    if (this.isNaming(word) || word.length < MIN_ABBREVIATION) return related;
    for (const half of this.halvesOf(word)) related.push(this.ids.get(half)!);
    for (const { id, word: known } of this.spellings) {
      if (known.length < MIN_ABBREVIATION || Math.abs(known.length - word.length) < 3) continue;
      if (known.startsWith(word) || word.startsWith(known)) related.push(id);
    }
    return related;
  }

  /** The naming words that a misspelt one is closest to: one slip away, or two for a long word. */
  corrections(word: string): number[] {
    if (word.length < 4) return [];
    let allowed = word.length < 8 ? 1 : 2;
    let closest: number[] = [];
    const letters = lettersOf(word);
    for (const { id, word: known, letters: knownLetters } of this.spellings) {
      if (Math.abs(known.length - word.length) > allowed) continue;
      if (bitCount(letters & ~knownLetters) > allowed || bitCount(knownLetters & ~letters) > allowed)
        continue;
      if (known[0] !== word[0] && (word.length < 6 || known.at(-1) !== word.at(-1))) continue;
      const distance = distances.DamerauLevenshteinDistance(word, known, { restricted: true });
      if (distance < allowed) [allowed, closest] = [distance, []];
      if (distance === allowed) closest.push(id);
    }
    return closest;
  }

  private halvesOf(word: string): string[] {
    for (let cut = word.length - MIN_PART; cut >= MIN_PART; cut--) {
      const halves = [singular(word.slice(0, cut)), word.slice(cut)];
      if (halves.every((half) => this.isNaming(half))) return halves;
      if (/^(un|sub|de|re)$/.test(word.slice(0, cut))) break;
    }
    const base = /^(?:un|sub|re|de)(.{4,})/.exec(word)?.[1];
    return base && this.isNaming(base) ? [base] : [];
  }

  private intern(lowerCase: string): number {
    if (STOP_WORDS.has(lowerCase) || lowerCase.length > MAX_WORD_LENGTH) return NO_TERM;
    const word = singular(lowerCase);
    if (!this.ids.has(word)) this.ids.set(word, this.words.push(word) - 1);
    return this.ids.get(word)!;
  }
}

function append(lists: Map<string, number[]>, key: string, id: number): void {
  const list = lists.get(key);
  if (list) list.push(id);
  else lists.set(key, [id]);
}

/** One bit for each letter that occurs: a cheap way to rule most words out before measuring a distance. */
function lettersOf(word: string): number {
  let bits = 0;
  for (let at = 0; at < word.length; at++) bits |= 1 << (word.charCodeAt(at) & 31);
  return bits;
}

function bitCount(bits: number): number {
  let count = 0;
  for (let rest = bits; rest !== 0; rest &= rest - 1) count++;
  return count;
}
