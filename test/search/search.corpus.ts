import { DEFAULT_LIMITS } from '../../config/index.js';
import { scoresOf } from '../../src/search/index.js';
import { DOCUMENTS, HELD_OUT, heldOutSet, publicSet, trialsOf, withPaperclipAdapter } from './corpus.js';
import { load, search, sizeOf } from '../catalog/support.js';

describe('ranking', () => {
  it.each([
    ['gitea, docker and box', ['gitea', 'docker', 'box'].map(publicSet), { hitAt1: 0.72, hitAt5: 0.9 }],
    ['TMDB', [publicSet('tmdb')], { recallAt5: 0.58 }],
    ['Spotify', [publicSet('spotify')], { recallAt5: 0.7 }],
    ['Kubernetes', [publicSet('kubernetes-core-v1')], { recallAt5: 0.92 }],
    ['the held-out sets', HELD_OUT.map(heldOutSet), { hitAt1: 0.6, hitAt5: 0.82 }],
    ['Paperclip, in keywords', [withPaperclipAdapter(publicSet('paperclip').queries)], { hitAt5: 0.9 }],
    ['Paperclip, in plain words', [withPaperclipAdapter('test/paperclip/queries.jsonl')], { hitAt5: 0.9 }],
  ])('keeps its figures on %s', async (_name, sets, floors) => {
    const scores = scoresOf(await trialsOf(sets));
    for (const [name, floor] of Object.entries(floors)) expect(scores[name]).toBeGreaterThanOrEqual(floor);
  });
});

describe.each([...DOCUMENTS])('replies on %s', (_name, file) => {
  let replies;
  beforeAll(async () => {
    const catalog = await load(file);
    // Each operation is asked for in its own words, and by its id.
    replies = catalog.operations.map(({ id, summary, docs }) => ({
      ranked: search(catalog, { query: `${summary} ${docs.name ?? ''} ${id.replace(/\W+/g, ' ')}` }),
      exact: search(catalog, { query: id }),
      byId: catalog.byId,
    }));
  });

  it('are at most 8 KiB at the median, and never pass the inline limit', () => {
    const ofFive = replies.filter(({ ranked }) => ranked.results.length === 5);
    const sizes = ofFive.map(({ ranked }) => sizeOf(ranked)).sort((a, b) => a - b);
    expect(sizes[sizes.length >> 1]).toBeLessThanOrEqual(8192);
    const largest = Math.max(...replies.flatMap(({ ranked, exact }) => [sizeOf(ranked), sizeOf(exact)]));
    expect(largest).toBeLessThanOrEqual(DEFAULT_LIMITS.inlineBytes);
  });

  it('show every required parameter and body field of the first result', () => {
    const lacking = replies.flatMap(({ ranked: { results }, byId }) => {
      const [first] = results;
      const operation = byId.get(first.operationId);
      if (!operation) return [];
      const needed = operation.parameters.filter((one) => one.required && /path|query/.test(one.in));
      const schema = operation.requestBody?.content[0]?.schema;
      const shownBody = Object.values<{ schema?: object }>(first.requestBody?.content ?? {})[0]?.schema;
      return [
        ...needed.filter(({ name }) => !first.parameters.some((shown) => shown.name === name)),
        ...(schema && first.requestBody ? missingFields(operation, schema, shownBody) : []),
      ].map(({ name }) => `${first.operationId}: ${name}`);
    });
    expect(lacking).toEqual([]);
  });
});

/** The required fields, down through required objects, that `shown` lacks. */
function missingFields(operation, given, shown, depth = 0) {
  const { required, properties = {} } = operation.resolve(given);
  if (!Array.isArray(required) || depth > 4) return [];
  return required
    .filter((name) => properties[name] && !operation.resolve(properties[name]).readOnly)
    .flatMap((name) =>
      shown?.properties?.[name]
        ? missingFields(operation, properties[name], shown.properties[name], depth + 1)
        : [{ name }],
    );
}
