import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readQuerySet } from '../../src/search/index.js';
import { temporaryFolder } from '../support/index.js';

test('the query file of docs/search.md can be read as it is printed', async () => {
  const [, block] = /^```\w*\n(\{\s*"query"[^`]+)```/m.exec(readFileSync('docs/search.md', 'utf8'))!;
  const file = join(temporaryFolder(), 'queries.jsonl');
  writeFileSync(file, block);
  expect(await readQuerySet(file)).toMatchObject([{ match: 'any' }, { match: 'all' }]);
});
