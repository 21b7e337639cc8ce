import { bodyOf, cutsIn, documentOf, load, search, sizeOf, withBody } from '../catalog/support.js';

const text = { type: 'string' };
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const object = (properties, required) => ({ type: 'object', properties, required });
const many = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, at) => make(at)));

const catalogWith = (operation, schemas = {}, settings = {}) =>
  load(documentOf({ 'POST /things': operation }, { components: { schemas } }), settings);
const resultOf = (catalog, more = {}, limits) =>
  search(catalog, { query: 'POST /things', ...more }, limits).results[0];
const shown = async (schema, schemas) => bodyOf(resultOf(await catalogWith(withBody(schema), schemas)));

describe('a schema', () => {
  it('has references followed, allOf merged, and no field that only responses have', async () => {
    const Base = object({ id: { readOnly: true }, name: { description: 'Its <b>name</b>.' } }, [
      'id',
      'name',
    ]);
    const merged = {
      allOf: [ref('Base'), object({ name: text, size: { anyOf: [ref('Size'), { type: 'null' }] } })],
    };
    expect(await shown(merged, { Base, Size: { type: 'integer', minimum: 0, maximum: 2 ** 63 } })).toEqual(
      object(
        {
          name: { ...text, description: 'Its name.' },
          size: { type: 'integer', minimum: 0, nullable: true },
        },
        ['name'],
      ),
    );
  });

  it.each([
    ['beside oneOf', { oneOf: [ref('Cat'), ref('Dog')] }],
    ['on a parent', {}],
  ])('names each alternative by a discriminator %s', async (_where, choice) => {
    const discriminator = { propertyName: 'kind', mapping: { cat: '#/components/schemas/Cat', dog: 'Dog' } };
    const pet = await shown(
      { ...choice, discriminator },
      { Cat: object({ lives: text }), Dog: object({ bark: text }) },
    );
    expect(pet.discriminator).toEqual({ propertyName: 'kind' });
    expect(pet.oneOf.map(({ title, properties }) => [title, properties])).toEqual([
      ['cat', { lives: text }],
      ['dog', { bark: text }],
    ]);
  });

  it('is cut where it holds itself, and opens again there', async () => {
    const Node = object({ name: text, children: { type: 'array', items: ref('Node') } });
    const catalog = await catalogWith(withBody(ref('Node')), { Node });
    const cut = { type: 'object', schemaPath: 'body/children/[]' };
    expect(bodyOf(resultOf(catalog)).properties.children.items).toEqual(cut);
    expect(resultOf(catalog, { schemaPath: cut.schemaPath }).schema.properties.name).toEqual(text);
  });

  it('loses optional depth before any required field', async () => {
    const bulk = object(
      many(60, (at) => [`field${at}`, object(many(40, (inner) => [`inner${inner}`, text]))]),
    );
    const needed = object({ b: object({ c: object({ d: text }, ['d']) }, ['c']) }, ['b']);
    const catalog = await catalogWith(withBody(object({ bulk, a: needed }, ['a'])));
    for (const query of ['create thing', 'POST /things']) {
      const body = bodyOf(resultOf(catalog, { query }, { inlineBytes: 1500 }));
      expect(body.properties.a).toEqual(needed);
      expect(cutsIn(body)).toEqual(['body/bulk']);
    }
  });

  it('gets the whole inline limit only when it is looked up by id', async () => {
    const catalog = await catalogWith(
      withBody(object(many(20, (at) => [`f${at}`, object(many(40, (i) => [`g${i}`, text]))]))),
    );
    expect(cutsIn(resultOf(catalog))).toEqual([]);
    expect(cutsIn(resultOf(catalog, { query: 'things' }))).toHaveLength(20);
  });

  it('costs no more than its budget when it would expand without end', async () => {
    const schemas = many(40, (at) => [
      `S${at}`,
      object(
        many(9, (i) => [`f${i}`, ref(`S${at + 1}`)]),
        ['f0', 'f1', 'f2'],
      ),
    ]);
    expect(sizeOf(await shown(ref('S0'), { ...schemas, S40: text }))).toBeLessThan(24576);
  });
});

it.each([1024, 4096, 24576])(
  'every field and value is reached through the cuts, at %d bytes a reply',
  async (inlineBytes) => {
    const names = [];
    const named = (name) => (names.push(name), name);
    const odd = [named('a/b'), named('[+1]'), named('50%'), named('__proto__'), named('日本語')];
    const body = object({
      wide: object(many(700, (at) => [named(`wide_${at}`), text])),
      choice: { enum: Array.from({ length: 2500 }, (_, at) => named(`value_${at}`)) },
      ...many(odd.length, (at) => [odd[at], object(many(150, (i) => [named(`odd_${at}_${i}`), text]))]),
      union: { oneOf: Array.from({ length: 120 }, (_, at) => object({ [named(`branch_${at}`)]: text })) },
      map: { additionalProperties: { type: 'array', items: object({ [named('deep')]: text }) } },
    });
    const parameters = Array.from({ length: 300 }, (_, at) => ({
      name: named(`filter_${at}`),
      in: 'query',
      schema: text,
    }));
    const catalog = await catalogWith({ ...withBody(body), parameters });

    let seen = '';
    const paths = new Set([undefined]);
    for (const schemaPath of paths) {
      const reply = search(catalog, { query: 'POST /things', schemaPath }, { inlineBytes });
      expect(sizeOf(reply)).toBeLessThanOrEqual(inlineBytes);
      seen += JSON.stringify(reply, (key, value) => (key === 'omitted' ? undefined : value));
      for (const cut of cutsIn(reply)) paths.add(cut);
    }
    expect(names.filter((name) => !seen.includes(`"${name}"`))).toEqual([]);
  },
);

it('refuses a schemaPath that leads nowhere, or comes without an id', async () => {
  const catalog = await catalogWith(withBody(object({ name: text })));
  expect(() => resultOf(catalog, { schemaPath: 'body/nome' })).toThrow(
    '"body/nome" leads to nothing in POST /things',
  );
  expect(() => resultOf(catalog, { query: 'things', schemaPath: 'body' })).toThrow('Send its operationId');
});

it('leaves to the next page the results that a small inline limit has no room for', async () => {
  const catalog = await load(documentOf(many(8, (at) => [`GET /reports/kind${at}`, 'Get a report'])));
  const first = search(catalog, { query: 'report' }, { inlineBytes: 1400 });
  expect(first.results.length).toBeLessThan(5);
  const second = search(catalog, { query: 'report', cursor: first.nextCursor }, { inlineBytes: 1400 });
  expect(second.results[0].operationId).toBe(`GET /reports/kind${first.results.length}`);
});

it('shows only the parameters that the agent may send, and those that are filled in for it', async () => {
  const parameters = ['If-Match', 'X-Trace'].map((name) => ({ name, in: 'header' }));
  const document = documentOf({
    'PUT /{companyId}': { parameters: [...parameters, { name: 'sid', in: 'cookie' }] },
  });
  const catalog = await load(document, { rules: [{ match: 'PUT /*', headerParams: ['if-match'] }] });
  expect(resultOf(catalog, { query: 'PUT /acme' })).toMatchObject({
    parameters: [
      { name: 'companyId', filledFromRun: true },
      { name: 'If-Match', in: 'header' },
    ],
    headerParams: ['if-match'],
  });
});

it("shows the document's example as arguments, and a shared schema once", async () => {
  const media = { schema: ref('Thing'), example: { name: 'x' } };
  const content = { 'application/json': media, 'application/xml': media };
  const result = resultOf(await catalogWith({ requestBody: { content } }, { Thing: object({ name: text }) }));
  expect(result.examples).toEqual([{ body: { name: 'x' } }]);
  expect(result.requestBody.content['application/xml']).toEqual({ sameAs: 'application/json' });
});

it('keeps operations that differ only in parameter names, and says which id each takes', async () => {
  const catalog = await load(documentOf({ 'GET /cases/{id}': 'Get', 'GET /cases/{itemId}': 'Get' }));
  expect(search(catalog, { query: 'GET /cases/7' }).results.map(({ note }) => note)).toEqual([
    '{id} is the case id. The same route takes another id as GET /cases/{itemId}.',
    '{itemId} is the item id. The same route takes another id as GET /cases/{id}.',
  ]);
  expect(search(catalog, { query: 'GET /cases/{itemId}' }).total).toBe(1);
});

describe('a ranking', () => {
  const listing = {
    responses: { 200: { description: 'Done', content: { 'application/json': { schema: ref('Page') } } } },
  };
  const parameters = ['cursor', 'limit'].map((name) => ({
    name,
    in: 'query',
    description: `The ${name}.`,
    schema: text,
  }));
  const schemas = {
    Page: object({ next_cursor: text, items: { type: 'array', items: ref('Report') } }),
    Report: object({
      id: { readOnly: true },
      secret: { writeOnly: true },
      parent: ref('Report'),
      tags: { items: text },
    }),
  };
  const operations = many(30, (at) => [
    `GET /reports/kind${at}`,
    { summary: 'List reports', parameters, ...listing },
  ]);
  let catalog;
  beforeAll(async () => void (catalog = await load(documentOf(operations, { components: { schemas } }))));

  it('details the first result, keeps the others brief, and names the next down to rank 20', () => {
    const { results, more } = search(catalog, { query: 'list reports' });
    expect(results[0]).toMatchObject({
      parameters,
      returns: '{next_cursor, items: [{id, parent: {…}, tags: []}]}',
      paging: { by: 'cursor', input: 'cursor', size: 'limit', items: 'items' },
    });
    expect(results[1]).toEqual({
      ...results[0],
      operationId: 'GET /reports/kind1',
      parameters: [],
      moreParameters: { omitted: ['cursor', 'limit'], schemaPath: 'parameters' },
      returns: undefined,
      paging: undefined,
    });
    expect(more).toEqual(
      Object.keys(operations)
        .slice(5, 20)
        .map((operationId) => ({ operationId, summary: 'List reports' })),
    );
  });

  it('is brief throughout, and points to the overview, when nothing matches well', () => {
    const reply = search(catalog, { query: 'book a zeppelin flight for the report team' });
    expect(reply).toMatchObject({ weak: true, hint: expect.stringContaining('"*"') });
    expect(reply.results[0]).toMatchObject({ parameters: [] });
    expect(search(catalog, { query: 'list reports' })).not.toHaveProperty('weak');
  });

  it('opens a part of the response by its schemaPath', () => {
    const { results } = search(catalog, { query: 'GET /reports/kind0', schemaPath: 'returns/items/parent' });
    expect(results[0].returns).toBe('{id, parent: {…}, tags: []}');
  });
});

it('shows the parameters that page, and the plain filters, before their variants', async () => {
  const plain = Array.from({ length: 14 }, (_, at) => `filter${'abcdefghijklmn'[at]}`);
  const variants = (name) =>
    ['__n', '__ic', '[gte]', '<', '_not_in', 'Contains'].map((suffix) => name + suffix);
  const names = [...plain.flatMap((name) => [...variants(name), name]), 'limit', 'offset'];
  const parameters = names.map((name) => ({ name, in: 'query', schema: { type: 'integer' } }));
  const catalog = await load(documentOf({ 'GET /devices': { parameters } }));
  const [first] = search(catalog, { query: 'list devices' }).results;
  expect(first.parameters.slice(0, 16).map(({ name }) => name)).toEqual(['limit', 'offset', ...plain]);
});

it.each([
  ['beside the schema', (example) => ({ schema: { type: 'object' }, example })],
  ['in the schema', (example) => ({ schema: { ...object({ fields: { type: 'object' } }), example } })],
])("shows a free-form body's example from %s, shortened if it is long", async (_where, mediaOf) => {
  const example = { fields: { title: 'x', lines: Array.from({ length: 900 }, () => ({ sku: 'A' })) } };
  const catalog = await load(
    documentOf({
      'POST /parcels': {
        summary: 'Create a parcel',
        requestBody: { content: { 'application/json': mediaOf(example) } },
      },
    }),
  );
  expect(resultOf(catalog, { query: 'create parcel' }).examples).toEqual([
    { body: { fields: { title: 'x', lines: [{ sku: 'A' }] } } },
  ]);
});

it('shows a deep field that the query names', async () => {
  const bulk = many(30, (at) => [`f${at}`, object(many(30, (inner) => [`g${inner}`, text]))]);
  const boxes = { type: 'array', items: object({ label: object({ colour: text }) }) };
  const catalog = await load(
    documentOf({
      'POST /parcels': {
        summary: 'Create a parcel',
        ...withBody(object({ ...bulk, load: object({ boxes }) })),
      },
    }),
  );
  expect(resultOf(catalog, { query: 'create a parcel with a colour' }).namedFields).toEqual({
    'body/load/boxes/[]/label/colour': text,
  });
});
