import { KIB } from '../../config/index.js';
import { create, LIST, useService, writesAt } from '../support/service.js';

// A response past `sensitiveResponseBytes` is not held in memory, so it is cut down from its snapshot.
const service = useService(() => ({ limits: { sensitiveResponseBytes: 256 * KIB } }));

const itemsOf = (count: number) =>
  Array.from({ length: count }, (_, id) => ({ id, user: { name: 'Ada', bio: 'é'.repeat(500) } }));

async function selected(select: string[], answer: unknown, type = 'application/json') {
  const text = typeof answer === 'string' ? answer : JSON.stringify(answer);
  service.host.handler = (_request, response) => response.setHeader('content-type', type).end(text);
  const runner = await service.hatchway.admit();
  const result = await runner.result('call_api', { ...LIST, select });
  const content = async () =>
    (await runner.request('GET', `/api/assets/${result.artifact.artifactId}/content`)).text;
  return { result, content, text };
}

describe.each([
  ['small', 3],
  ['held in memory', 100],
  ['stored', 400],
])('select on a response that is %s', (size, count) => {
  it('gives the fields inline, and names those that nothing has', async () => {
    const { result } = await selected(['items.id', 'items.user.name', 'count'], {
      items: itemsOf(count),
      kind: 'List',
    });
    expect(result.data).toEqual({ items: itemsOf(count).map(({ id }) => ({ id, user: { name: 'Ada' } })) });
    expect([result.artifact, result.preview, result.warnings]).toEqual([
      undefined,
      undefined,
      ['select: nothing has "count".'],
    ]);
    expect(Boolean(result.wholeResponse)).toBe(size === 'stored');
  });

  it('gives the response as it would come, if no field matches or it is not JSON', async () => {
    const none = await selected(['nope'], itemsOf(count));
    const csv = await selected(['id'], 'id,bio\n'.repeat(count * 150), 'text/csv');
    for (const { result, content, text } of [none, csv]) {
      expect([result.ok, result.warnings.length, Boolean(result.artifact)]).toEqual([
        true,
        1,
        size !== 'small',
      ]);
      if (result.artifact) expect(await content()).toBe(text);
    }
    expect([none.result.warnings[0], csv.result.warnings[0]]).toEqual([
      expect.stringContaining('"nope"'),
      expect.stringContaining('not JSON'),
    ]);
  });
});

it.each([100, 400])('stores what is still too large of %i items', async (count) => {
  const { result, content } = await selected(['user.bio'], itemsOf(count));
  expect(result).toMatchObject({ data: null, outline: [{ user: { bio: 'string' } }] });
  expect(JSON.parse(await content())).toEqual(
    itemsOf(count).map(({ user }) => ({ user: { bio: user.bio } })),
  );
});

it('reads JSON Lines as an array, and finds nothing wrong with an empty list', async () => {
  expect((await selected(['a'], '{"a":1,"b":2}\n{"a":3}\n', 'application/x-ndjson')).result.data).toEqual([
    { a: 1 },
    { a: 3 },
  ]);
  const { result } = await selected(['a'], []);
  expect([result.data, result.warnings]).toEqual([[], undefined]);
});

it('never shows a large broken response inline', async () => {
  const { result } = await selected(['a'], `{"a":1,}${' '.repeat(50 * KIB)}x`);
  expect(result).toMatchObject({
    ok: false,
    error: 'invalid_json_response',
    data: null,
    artifact: expect.anything(),
  });
});

it('leaves an error as it is', async () => {
  service.host.handler = (_request, response) => ((response.statusCode = 422), { id: 1, message: 'no' });
  const result = await (await service.hatchway.admit()).result('call_api', { ...LIST, select: ['id'] });
  expect([result.data, result.warnings]).toEqual([{ id: 1, message: 'no' }, undefined]);
});

it('cuts down the result of a write, which replays the same', async () => {
  service.host.handler = () => ({ number: 7, body: 'x'.repeat(100 * KIB) });
  const runner = await service.hatchway.admit();
  const write = () => runner.result('call_api', { ...create(), select: ['number'] }, 'once');
  const result = await write();
  expect([result.outcome, result.data, result.artifact]).toEqual(['completed', { number: 7 }, undefined]);
  expect(await write()).toEqual(result);
  expect(writesAt(service.host)).toHaveLength(1);
});
