import { invalid, planner, refusal } from './planning.js';

const VALUES = [
  ['string', 'blue'],
  ['array', ['blue', 'black', 'brown']],
  ['object', { R: 100, G: 200, B: 150 }],
];

// The "Style Examples" table of the OpenAPI Specification: a string, an array and an object named `color`.
const TABLE = [
  ['path', 'matrix', false, [';color=blue', ';color=blue,black,brown', ';color=R,100,G,200,B,150']],
  ['path', 'matrix', true, [';color=blue', ';color=blue;color=black;color=brown', ';R=100;G=200;B=150']],
  ['path', 'label', false, ['.blue', '.blue,black,brown', '.R,100,G,200,B,150']],
  ['path', 'label', true, ['.blue', '.blue.black.brown', '.R=100.G=200.B=150']],
  ['path', 'simple', false, ['blue', 'blue,black,brown', 'R,100,G,200,B,150']],
  ['path', 'simple', true, ['blue', 'blue,black,brown', 'R=100,G=200,B=150']],
  ['header', 'simple', false, ['blue', 'blue,black,brown', 'R,100,G,200,B,150']],
  ['header', 'simple', true, ['blue', 'blue,black,brown', 'R=100,G=200,B=150']],
  ['query', 'form', false, ['color=blue', 'color=blue,black,brown', 'color=R,100,G,200,B,150']],
  ['query', 'form', true, ['color=blue', 'color=blue&color=black&color=brown', 'R=100&G=200&B=150']],
  [
    'query',
    'spaceDelimited',
    false,
    [null, 'color=blue%20black%20brown', 'color=R%20100%20G%20200%20B%20150'],
  ],
  [
    'query',
    'pipeDelimited',
    false,
    [null, 'color=blue%7Cblack%7Cbrown', 'color=R%7C100%7CG%7C200%7CB%7C150'],
  ],
  ['query', 'deepObject', true, [null, null, 'color%5BR%5D=100&color%5BG%5D=200&color%5BB%5D=150']],
];

const CELLS = TABLE.flatMap(([place, style, explode, cells]) =>
  VALUES.map(([type, value], column) => ({ place, style, explode, type, value, expected: cells[column] })),
).filter(({ expected }) => expected !== null);

it.each(CELLS)(
  '$place, $style, explode $explode: $type',
  async ({ place, style, explode, type, value, expected }) => {
    const parameters = [{ name: 'color', in: place, style, explode, schema: { type } }];
    const id = place === 'path' ? 'GET /paint/{color}' : 'GET /paint';
    const plan = await planner(id, { parameters }, { rules: [{ match: id, headerParams: ['color'] }] });
    const argument = { path: 'pathParams', query: 'query', header: 'headerParams' }[place];
    const { target, headers } = plan({ [argument]: { color: value } });
    expect(place === 'header' ? headers.color : target.slice('/paint/'.length)).toBe(expected);
  },
);

it.each([
  [undefined, 'a,b%2Cc'],
  ['csv', 'a,b%2Cc'],
  ['ssv', 'a%20b%2Cc'],
  ['tsv', 'a%09b%2Cc'],
  ['pipes', 'a%7Cb%2Cc'],
  ['multi', 'a&tag=b%2Cc'],
])("follows Swagger 2.0's collectionFormat %s", async (collectionFormat, expected) => {
  const tag = { name: 'tag', type: 'array', items: { type: 'string' }, collectionFormat };
  const parameters = ['query', 'formData'].map((place) => ({ ...tag, in: place }));
  const plan = await planner('POST /pets', { parameters }, { root: { swagger: '2.0' } });
  const value = { tag: ['a', 'b,c'] };
  expect(plan({ query: value, body: value })).toMatchObject({
    target: `/pets?tag=${expected}`,
    text: `tag=${expected}`,
  });
});

it('sends a parameter with JSON content as JSON', async () => {
  const content = { 'application/json': { schema: { type: 'object' } } };
  const plan = await planner('GET /a', { parameters: [{ name: 'f', in: 'query', content }] });
  for (const f of [{ a: [1] }, '{"a": [1]}'])
    expect(plan({ query: { f } }).target).toBe('/a?f=%7B%22a%22%3A%5B1%5D%7D');
});

it('keeps reserved characters under allowReserved, but none that would end the value', async () => {
  const plan = await planner('GET /a', { parameters: [{ name: 'u', in: 'query', allowReserved: true }] });
  expect(plan({ query: { u: 'a/b:c?%2F%&x=1;y#z+' } }).target).toBe('/a?u=a/b:c?%2F%25%26x%3D1%3By%23z%2B');
});

describe('a querystring parameter', () => {
  const whole = (mediaType, schema) =>
    planner('GET /a', {
      parameters: [{ name: 'all', in: 'querystring', content: { [mediaType]: { schema } } }],
    });

  it('is a form, given whole or under its name', async () => {
    const plan = await whole('application/x-www-form-urlencoded', { type: 'object' });
    const fields = { foo: 'a + b', bar: true };
    for (const query of [fields, { all: fields }])
      expect(plan({ query }).target).toBe('/a?foo=a%20%2B%20b&bar=true');
    expect(refusal(() => plan({ query: { all: 'a=1&_method=PUT' } }))).toEqual(
      invalid(/an object of fields/),
    );
    expect(refusal(() => plan({ query: { all: { _method: 'PUT' } } }))).toEqual(invalid(/_method/));
  });

  it('is JSON or text, encoded as one value', async () => {
    expect((await whole('application/json', { type: 'object' }))({ query: { n: 1 } }).target).toBe(
      '/a?%7B%22n%22%3A1%7D',
    );
    expect((await whole('text/plain', { type: 'string' }))({ query: { all: 'a&b=c' } }).target).toBe(
      '/a?a%26b%3Dc',
    );
  });
});
