import { fittingWarnings } from '../../src/scripts/fitting-warnings.js';
import { answerJson } from '../scripts/support.js';
import type { Runner } from '../support/index.js';
import { useService } from '../support/service.js';

const query = (name: string, type = 'integer') => ({ name, in: 'query', schema: { type } });
const PATHS = {
  '/counted': { get: { parameters: [query('page'), query('per_page'), query('state', 'string')] } },
  '/linked': { get: {} },
  '/bare': { get: { parameters: [query('page')] } },
  '/export': { get: {} },
  '/prices': { get: {}, put: {} },
};
const service = useService(() => ({}), PATHS);
const ITEMS = Array.from({ length: 300 }, (_, id) => ({
  id,
  title: 'x'.repeat(120),
  ...(id === 299 && { isLast: true }),
}));

let runner: Runner;
beforeEach(async () => {
  runner = await service.hatchway.admit();
  service.host.handler = ({ url }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://h');
    const [page, size] = [Number(searchParams.get('page') ?? 1), Number(searchParams.get('per_page') ?? 30)];
    const items = ITEMS.slice((page - 1) * size, page * size);
    if (pathname === '/counted') return { total_count: 300, items };
    if (pathname !== '/linked') return pathname === '/bare' ? items : ITEMS;
    const link = page * size < 300 ? { link: `</linked?page=${page + 1}>; rel="next"` } : {};
    return answerJson(response, 200, JSON.stringify(items), link);
  };
});
async function warningsOf(code: string) {
  const { state, warnings = [] } = await runner.result('run_script', { code });
  expect(state).toBe('completed');
  return warnings;
}
const EXPORT = `const { artifactId } = await api.save(JSON.stringify(await api.get('/export')), { contentType: 'application/json' });`;

test.each([
  [`await api.call({ operationId: 'GET /counted' })`, /30 of the 300 items of GET \/counted/],
  [`await api.get('/linked')`, /only 30 items of GET \/linked/],
  [`await api.get('/bare')`, /may be more/],
  [`for (const page of [1, 2]) await api.get('/counted', { page })`, /60 of the 300/],
  [`await api.call({ operationId: 'GET /counted', pages: 3 })`, /90 of the 300/],
  [`await api.get('/counted', { state: 'a' }); await api.all('/counted', { state: 'b' })`, /30 of the 300/],
  [`for (const state of 'abc') await api.get('/counted', { state })`, /holds for 2 more/],
  [`${EXPORT} await api.query({ artifactId })`, /of the 300 matches/],
  [`await api.all({ operationId: 'GET /counted', select: ['id', 'titel'] })`, /has "titel"/],
  [`await api.call({ operationId: 'GET /export', select: ['titel'] })`, /has "titel"/],
  [`${EXPORT} await api.query({ artifactId, where: { titel: 1 } })`, /has "titel"/],
])('%s warns', async (code, warning) => {
  expect(await warningsOf(code)).toEqual([expect.stringMatching(warning)]);
});

test.each([
  `await api.get('/export')`,
  `await api.get('/counted', { per_page: 300 })`,
  `await api.get('/counted', { per_page: 1 }); await api.all('/counted')`,
  `await Promise.all([3, 2, 1].map((page) => api.get('/counted?per_page=100&page=' + page)))`,
  `for (let query = {}; query; ) query = (await api.call({ operationId: 'GET /linked', query })).pagination?.next`,
  `for (let page = 1; (await api.get('/bare', { page })).length > 0; page++);`,
  `for await (const item of api.items('/counted')) break`,
  `await api.all({ operationId: 'GET /counted', select: ['isLast'] })`,
  `${EXPORT} let cursor; do cursor = (await api.query({ artifactId, cursor })).nextCursor; while (cursor)`,
])('%s does not warn', async (code) => {
  expect(await warningsOf(code)).toEqual([]);
});

test('a number is written back with its digits', async () => {
  service.host.handler = (_request, response) => answerJson(response, 200, '{"a":1234.123456789012345678}');
  await warningsOf(`await api.put('/prices', { ...(await api.get('/prices')), b: 1 })`);
  expect(String(service.host.requests[1].body)).toBe('{"a":1234.123456789012345678,"b":1}');
});

test('a number that has lost digits in a string gets a warning', async () => {
  service.host.handler = (_request, response) => answerJson(response, 200, '{"a":12345678901234567.89}');
  const code = `await api.put('/prices', { note: 'Was ' + (await api.get('/prices')).a })`;
  expect(await warningsOf(code)).toEqual([expect.stringContaining('digits of 12345678901234567.89')]);
});

test('no kind of warning is crowded out by another', async () => {
  const warnings = await warningsOf(`
    for (let n = 0; n < 100; n++) await api.get('/export', { ['filter' + n]: null });
    await api.call({ operationId: 'GET /counted', select: ['titel'] });`);
  expect(warnings).toEqual(
    expect.arrayContaining(
      [/more like it/, /"titel"/, /30 of the 300/].map((text) => expect.stringMatching(text)),
    ),
  );
});

test('warnings stay within their room, however many kinds there are', () => {
  const kinds = Array.from({ length: 200 }, (_, n) => `Kind ${'ab'.repeat(n)} ${'c'.repeat(300)}`);
  const fitting = fittingWarnings(kinds);
  expect([fitting.join('').length < 7000, fitting.at(-1)]).toEqual([
    true,
    '124 more kinds of warning did not fit.',
  ]);
});
