import { SYNONYMS } from './synonyms/index.js';
import { lemmasOf, STOP_WORDS } from './words.js';

export const MAX_PHRASE_WORDS = 4;

/** From a word or phrase to the words that may stand for it. */
export class Thesaurus {
  private readonly entries = new Map<string, Set<string>>();

  static ofGroups(groups: readonly (readonly string[])[]): Thesaurus {
    const thesaurus = new Thesaurus();
    for (const group of groups) thesaurus.add(group, group);
    return thesaurus;
  }

  /** `read` turns the two sides of a line into the entries to look up, and what those give. */
  static parse(lines: string, read: (said: string[], meant?: string[]) => [string[], string[]]): Thesaurus {
    const thesaurus = new Thesaurus();
    for (const line of lines.split('\n').filter(Boolean)) {
      const [said = [], meant] = line.split(' > ').map((side) => side.split(' '));
      thesaurus.add(...read(said, meant));
    }
    return thesaurus;
  }

  /** `lemmas` are joined by spaces. */
  lookUp(lemmas: string): Iterable<string> {
    return this.entries.get(lemmas) ?? [];
  }

  has(lemmas: string): boolean {
    return this.entries.has(lemmas);
  }

  joins(word: string, other: string): boolean {
    return this.entries.get(word)?.has(other) ?? false;
  }

  private add(said: readonly string[], meant: readonly string[]): void {
    const words = meant.flatMap(lemmasOf).filter((word) => !STOP_WORDS.has(word));
    for (const key of said.map((entry) => lemmasOf(entry).join(' '))) {
      this.entries.set(key, new Set([...this.lookUp(key), ...words]));
    }
  }
}

/** What APIs have in common. Nothing in it belongs to a single one. */
export const GENERAL_THESAURUS = Thesaurus.parse(SYNONYMS, (said, meant) => [
  said,
  meant ?? singleWords(said),
]);

/** The one-way lines read backwards, since one API's own word is what people say of another. */
export const REVERSE_THESAURUS = Thesaurus.parse(SYNONYMS, (said, meant) => [
  meant ? [...said, ...meant] : [],
  singleWords(said),
]);

/** A phrase stands for the single words of its line, but they do not stand for its parts. */
function singleWords(entries: string[]): string[] {
  return entries.filter((entry) => !entry.includes('-'));
}
