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

  static parse(lines: string): Thesaurus {
    const thesaurus = new Thesaurus();
    for (const line of lines.split('\n').filter(Boolean)) {
      const [said = [], meant] = line.split(' > ').map((side) => side.split(' '));
      // In a group, a phrase stands for the single words but they do not stand for its parts.
      thesaurus.add(said, meant ?? said.filter((entry) => !entry.includes('-')));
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
export const GENERAL_THESAURUS = Thesaurus.parse(SYNONYMS);
