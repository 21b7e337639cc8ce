import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { MIB } from '../../config/index.js';
import type { AssetStore, SpooledFile } from '../../src/assets/index.js';

export const sha256 = (bytes: Buffer | string): string => createHash('sha256').update(bytes).digest('hex');

export async function withSpooledFile<Result>(
  bytes: Buffer,
  use: (file: SpooledFile) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'hatchway-spooled-'));
  const path = join(folder, 'file');
  try {
    await writeFile(path, bytes);
    return await use({ path, byteSize: bytes.length, sha256: sha256(bytes) });
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** What every `AssetStore` must do. `traces` lists whatever the store holds, looked up behind its back. */
export function storeContract(store: () => AssetStore, traces: () => Promise<string[]>): void {
  async function put(
    bytes: Buffer,
    signal = new AbortController().signal,
    key = randomUUID(),
  ): Promise<string> {
    await withSpooledFile(bytes, (file) => store().put(key, file, signal));
    return key;
  }

  async function get(key: string, start: number, end: number) {
    const { body, sent } = await store().get(key, { start, end });
    return { bytes: await buffer(body), sent };
  }

  const tracesOf = async (key: string) => (await traces()).filter((trace) => trace.includes(key));

  test.each([1, 5 * MIB - 1, 5 * MIB, 5 * MIB + 1, 16 * MIB + 7])(
    'keeps %d bytes after their file is gone',
    async (size) => {
      const bytes = randomBytes(size);
      const read = await get(await put(bytes), 0, size);
      expect(sha256(read.bytes)).toBe(sha256(bytes));
      expect(read.sent).toEqual({ start: 0, end: size, total: size });
    },
  );

  test('keeps an empty object', async () => {
    expect(await tracesOf(await put(Buffer.alloc(0)))).toHaveLength(1);
  });

  test('sends only the range, and says which it sent', async () => {
    const bytes = randomBytes(6 * MIB);
    const key = await put(bytes);
    const ranges = [
      [0, 1],
      [1, 3],
      [5 * MIB - 2, 5 * MIB + 2],
      [6 * MIB - 1, 6 * MIB],
    ] as const;
    for (const [start, end] of ranges) {
      expect(await get(key, start, end)).toEqual({
        bytes: bytes.subarray(start, end),
        sent: { start, end, total: 6 * MIB },
      });
    }
  });

  test('reports the true size of an object that is shorter than the range', async () => {
    const { sent } = await get(await put(Buffer.from('abc')), 1, 10);
    expect(sent).toEqual({ start: 1, end: 3, total: 3 });
  });

  test('rejects a read of an object that does not exist', async () => {
    await expect(get(randomUUID(), 0, 1)).rejects.toBeDefined();
  });

  test('removes one object without a trace, and may be asked again', async () => {
    const [gone, kept] = [await put(Buffer.from('gone')), await put(Buffer.from('kept'))];
    await store().remove(gone);
    await store().remove(gone);
    expect(await tracesOf(gone)).toEqual([]);
    expect((await get(kept, 0, 4)).bytes.toString()).toBe('kept');
  });

  test('writes nothing once the signal is aborted', async () => {
    const key = randomUUID();
    await expect(put(Buffer.from('late'), AbortSignal.abort(), key)).rejects.toBeDefined();
    expect(await tracesOf(key)).toEqual([]);
  });

  test('rejects, and keeps nothing, when the file cannot be read', async () => {
    const key = randomUUID();
    const file = { path: join(tmpdir(), key), byteSize: 1, sha256: '' };
    await expect(store().put(key, file, new AbortController().signal)).rejects.toBeDefined();
    expect(await tracesOf(key)).toEqual([]);
  });
}
