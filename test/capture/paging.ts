import fc from 'fast-check';
import type { Runner } from '../support/index.js';
import { newCompany, pageOf, type Rig } from './rig.js';

export const ACROSS_2_GIB = { offset: 2 ** 31 - 3, text: 'a€🙂 and past it' };

/** Follows `nextOffsetBytes` to the end, with the given window sizes in turn. */
export async function pageThrough(runner: Runner, assetId: string, windows: number[]): Promise<string> {
  let text = '';
  for (let offsetBytes = 0, turn = 0; offsetBytes !== null; turn++) {
    const limitBytes = windows[turn % windows.length];
    const { data, responseText } = await runner.result(
      'call_api',
      pageOf(assetId, { offsetBytes, limitBytes }),
    );
    expect(responseText.offsetBytes).toBe(Buffer.byteLength(text));
    expect(Buffer.byteLength(data)).toBeLessThanOrEqual(limitBytes);
    // Only a code point that does not fit is left for the next page.
    if (responseText.nextOffsetBytes !== null)
      expect(Buffer.byteLength(data)).toBeGreaterThan(limitBytes - 4);
    text += data;
    offsetBytes = responseText.nextOffsetBytes;
  }
  return text;
}

export async function expectPagesToAddUp(rig: Rig): Promise<void> {
  const runner = await newCompany(rig);
  const unit = fc.oneof(
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
    fc.constantFrom('a', 'é', '€', '🙂', '\uFEFF', '\uFFFD', '\0', '\r\n', '"', '\\'),
  );
  const windows = fc.array(fc.integer({ min: 4, max: 24 }), { minLength: 1 });
  const scale = fc.constantFrom(1, 1, 1000);
  await fc.assert(
    fc.asyncProperty(
      fc.string({ unit, minLength: 1, maxLength: 40, size: 'max' }),
      windows,
      scale,
      async (piece, sizes, times) => {
        const text = piece.repeat(times);
        const assetId = await rig.save(runner, text);
        expect(
          await pageThrough(
            runner,
            assetId,
            sizes.map((size) => size * times),
          ),
        ).toBe(text);
      },
    ),
    { seed: 812, numRuns: 25 },
  );
}

/** For an object of `byteSize` zeros but for {@link ACROSS_2_GIB}, which the caller has put into the store. */
export async function expectPagesPast2GiB(rig: Rig, assetId: string, byteSize: number): Promise<void> {
  const runner = await newCompany(rig);
  await rig.sql(
    `INSERT INTO runner_assets (id, kind, company_id, byte_size, sha256, content_type)
     VALUES ($1, 'attachment', $2, $3, 'unread', 'text/plain')`,
    [assetId, runner.binding.companyId, byteSize],
  );
  const page = (offsetBytes: number, limitBytes?: number) =>
    runner.result('call_api', pageOf(assetId, { offsetBytes, limitBytes }));
  expect(await page(ACROSS_2_GIB.offset, 7)).toMatchObject({
    data: 'a€',
    responseText: { nextOffsetBytes: 2 ** 31 + 1, totalBytes: byteSize },
    artifact: { byteSize },
  });
  expect((await page(2 ** 31 + 1, 16)).data).toBe('🙂 and past it');
  expect((await page(2 ** 31)).error).toBe('response_text_invalid_offset');
  expect(await page(byteSize - 2)).toMatchObject({ data: '\0\0', responseText: { nextOffsetBytes: null } });
}
