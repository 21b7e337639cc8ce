// Whether every public document has an overview that fits and leads to all of its operations. It needs OPENAPI_DIRECTORY.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { KIB } from '../../config/index.js';
import { load, search, sizeOf } from '../catalog/support.js';
import { openapiDirectory } from '../search/corpus.js';
import { type Figure, median } from './figure.js';

export default async function overviewBench(): Promise<Figure[]> {
  const files = readdirSync(openapiDirectory(), { recursive: true, encoding: 'utf8' }).filter(
    (file) => file.endsWith('.json') && !file.startsWith('_'),
  );
  const sizes: number[] = [];
  let [incomplete, undivided] = [0, 0];
  for (const file of files) {
    const catalog = await load(join(openapiDirectory(), file));
    const reply = search(catalog, { query: '*' });
    const [{ groups }] = reply.overview;
    const listed = groups.map(({ name }) => search(catalog, { group: name, limit: 1 }).total);
    const isCounted = groups.every(({ operations }, at) => operations === listed[at]);
    if (!isCounted || listed.reduce((sum, count) => sum + count, 0) !== catalog.operations.length)
      incomplete++;
    if (groups.length === 1 && catalog.operations.length > 40) undivided++;
    sizes.push(sizeOf(reply));
  }
  return [
    { name: `The median overview of ${files.length} documents`, value: median(sizes) / KIB, unit: 'KiB' },
    { name: 'The largest', value: Math.max(...sizes) / KIB, unit: 'KiB', atMost: 4 },
    {
      name: 'Overviews whose groups do not add up to the operations',
      value: incomplete,
      unit: '',
      atMost: 0,
    },
    { name: 'Overviews with more than 40 operations in a single group', value: undivided, unit: '' },
  ];
}
