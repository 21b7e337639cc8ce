const SHORTEST_WITH_TYPO = 5;

/** Gives a function that finds the declared name which another differs from in case and separators, or in one letter. */
export function nearNames(declared: readonly string[]): (given: string) => string | undefined {
  const byBare = new Map(declared.toReversed().map((name) => [bareOf(name), name]));
  const known = [...byBare].reverse();
  return (given) => {
    const bare = bareOf(given);
    return bare === '' ? undefined : (byBare.get(bare) ?? known.find(([other]) => isTypo(bare, other))?.[1]);
  };
}

function bareOf(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** One letter is added, dropped, replaced, or swapped with its neighbour. */
function isTypo(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1 || Math.max(a.length, b.length) < SHORTEST_WITH_TYPO) return false;
  let [start, endA, endB] = [0, a.length, b.length];
  while (start < endA && a[start] === b[start]) start++;
  while (endA > start && endB > start && a[endA - 1] === b[endB - 1]) [endA, endB] = [endA - 1, endB - 1];
  const [restA, restB] = [a.slice(start, endA), b.slice(start, endB)];
  // Numbered names, such as `address2` beside `address1`, are no slip.
  if (/^\d*$/.test(restA + restB)) return false;
  return (restA.length <= 1 && restB.length <= 1) || (restA.length === 2 && restB === restA[1]! + restA[0]!);
}
