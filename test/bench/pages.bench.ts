// Needs Linux. The host runs in this process, Hatchway in its own.
import assert from 'node:assert/strict';
import { spawnHatchway, startHost } from '../support/index.js';
import { pathItemOf } from '../paging/styles.js';
import type { Figure } from './figure.js';
import { watchMemory } from './measure.js';

const HEAP_MIB = 128;
const PAGE_SIZE = 500;
const NOTES = 'x'.repeat(950);

export default async function pagesBench(): Promise<Figure[]> {
  const host = await startHost(
    { '/items': pathItemOf({ inputs: ['cursor', 'count:integer'] }) },
    ({ url }) => {
      const query = new URL(url, host.url).searchParams;
      const [from, count] = [Number(query.get('cursor')), Number(query.get('count'))];
      const data = Array.from({ length: PAGE_SIZE }, (_, n) => ({
        id: from + n,
        owner: { name: 'Ada' },
        notes: NOTES,
      }));
      return { data, next_cursor: from + PAGE_SIZE < count ? String(from + PAGE_SIZE) : null };
    },
  );
  // With room to spare, V8 puts off collecting, and resident memory says little. A walk that kept its items would die here.
  const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
  const hatchway = await spawnHatchway({ hosts: [host.settings], env });

  async function walk(count: number, select?: string[]) {
    const runner = await hatchway.admit();
    const growth = watchMemory(hatchway);
    const startedAt = performance.now();
    const args = { operationId: 'GET /items', query: { count }, pages: 1000, select };
    const { pagination, artifact } = await runner.result('call_api', args);
    const measured = { msPerItem: (performance.now() - startedAt) / count, mebibytes: growth() };
    assert.deepEqual([pagination.items, pagination.hasMore], [count, false]);
    await hatchway.admin('DELETE', `/admin/v1/assets/${artifact.artifactId}`);
    return measured;
  }

  try {
    // The heap grows to its working size during the first walk.
    const first = await walk(25_000);
    const [small, large, selected] = [
      await walk(100_000),
      await walk(300_000),
      await walk(100_000, ['id', 'owner.name']),
    ];
    return [
      { name: 'peak memory added, first walk, 25,000 items of 1 KB', value: first.mebibytes, unit: 'MiB' },
      {
        name: 'peak memory added after that, 100,000 items',
        value: small.mebibytes,
        unit: 'MiB',
        atMost: 64,
      },
      {
        name: 'peak memory added after that, 300,000 items',
        value: large.mebibytes,
        unit: 'MiB',
        atMost: 64,
      },
      {
        name: 'peak memory added, 100,000 items with select',
        value: selected.mebibytes,
        unit: 'MiB',
        atMost: 64,
      },
      { name: '100,000 items walked', value: 100 * small.msPerItem, unit: 's' },
      {
        name: 'time per item, 300,000 / 100,000',
        value: large.msPerItem / small.msPerItem,
        unit: 'x',
        atMost: 1.5,
      },
    ];
  } finally {
    await hatchway.close();
    await host.close();
  }
}
