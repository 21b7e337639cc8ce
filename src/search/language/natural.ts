import distances from 'natural/lib/natural/distance/levenshtein_distance.js';
import porter from 'natural/lib/natural/stemmers/porter_stemmer.js';

// All that search uses of `natural`. The build copies it into this file, so that nobody installs the rest of the package.

export function porterStem(word: string): string {
  return porter.stem(word);
}

/** Swapping two neighbours counts as one edit. */
export function editDistance(source: string, target: string): number {
  return distances.DamerauLevenshteinDistance(source, target, { restricted: true });
}
