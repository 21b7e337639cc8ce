import fc from 'fast-check';
import { searchForAny } from './byte-search.js';

test('finds a pattern of any length at any offset, and not one that lacks a byte', () => {
  const bytes = (minLength: number) =>
    fc.uint8Array({ minLength, maxLength: 90, size: 'max' }).map((array) => Buffer.from(array));
  fc.assert(
    fc.property(
      fc.array(bytes(4), { minLength: 1, maxLength: 3 }),
      bytes(0),
      bytes(0),
      (patterns, before, after) => {
        const holdsAny = searchForAny(patterns);
        const wanted = patterns.at(-1)!;
        expect(holdsAny(Buffer.concat([before, wanted, after]))).toBe(true);
        expect(holdsAny(Buffer.concat([before, wanted]))).toBe(true);
        const nearMiss = Buffer.concat([before, wanted.subarray(1), after]);
        expect(holdsAny(nearMiss)).toBe(patterns.some((pattern) => nearMiss.includes(pattern)));
      },
    ),
    { seed: 611, numRuns: 1000 },
  );
});
