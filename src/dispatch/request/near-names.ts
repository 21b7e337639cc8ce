const SHORTEST_WITH_TYPO = 5;

/** The declared name that `given` differs from only in case and separators, or else in one letter. */
export function nearestName(given: string, declared: readonly string[]): string | undefined {
  const bare = bareOf(given);
  if (bare === '') return undefined;
  return (
    declared.find((name) => bareOf(name) === bare) ?? declared.find((name) => isTypo(bare, bareOf(name)))
  );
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
