import { dump } from 'js-yaml';
import { symlinkSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DEFAULT_LIMITS, StartError } from '../../config/index.js';
import { bodyOf, documentOf, load, save, search, withBody } from './support.js';

const NOTE = { type: 'object', properties: { text: { type: 'string' } } };
const document = documentOf({ 'POST /notes': { summary: 'Créer une note', ...withBody(NOTE) } });
const [json, yaml] = [JSON.stringify(document, null, '\t'), dump(document)];
const resultOf = (catalog, query = 'POST /notes') => search(catalog, { query }).results[0];
const ids = ({ operations }) => operations.map(({ id }) => id);

it.each([
  ['JSON', 'api.json', json],
  ['YAML', 'api.yaml', yaml],
  ['a byte order mark', 'api.json', `\ufeff${json}`],
  ['CRLF', 'api.yaml', yaml.replaceAll('\n', '\r\n')],
  ['a misleading name', 'api.JSON', yaml],
  ['a trailing comma', 'api.json', json.replace(/\n\}$/, ',\n}')],
  ['document markers', 'api.yml', `---\n${yaml}...\n`],
  ['a version as a number', 'api.yaml', yaml.replace('3.1.0', '3.1')],
  ['a method in capitals', 'api.yaml', yaml.replace('post:', 'POST:')],
  ['a merge key', 'api.yaml', `x-a: &a {summary: Créer une note}\n${yaml.replace(/summary: .*/, '<<: *a')}`],
])('reads %s', async (_form, name, content) => {
  const catalog = await load(save({ [name]: content }));
  expect(catalog.warnings).toEqual([]);
  expect(resultOf(catalog).summary).toBe('Créer une note');
  expect(bodyOf(resultOf(catalog))).toEqual(NOTE);
});

it('keeps YAML dates and words such as "no" as text', async () => {
  const content = yaml.replace('type: string', 'enum: [no, on, 2026-01-01]');
  expect(bodyOf(resultOf(await load(save({ 'api.yaml': content })))).properties.text.enum).toEqual([
    'no',
    'on',
    '2026-01-01',
  ]);
});

const bomb = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(9)}]`).join(
  '\n',
);

it.each([
  ['an empty file', '', 'is empty'],
  ['broken YAML', 'openapi: 3.1.0\npaths:\n  a: [\n b', 'line 5'],
  ['cut-off JSON', json.slice(0, -20), 'Correct the YAML or JSON there'],
  ['a web page', '<!doctype html><title>Docs</title>', 'has no "openapi" or "swagger" version'],
  ['another version', 'swagger: "1.2"', 'has version "1.2"'],
  ['paths as a list', 'openapi: 3.1.0\npaths: [a]', '"paths" is not a mapping'],
  ['two documents', `${yaml}---\n${yaml}`, 'several YAML documents'],
  ['UTF-16', Buffer.from(`\ufeff${json}`, 'utf16le'), 'Save it as UTF-8'],
  ['an alias bomb', `${yaml}a0: &a0 lol\n${bomb}`, 'once its YAML aliases are expanded'],
  ['an alias that holds itself', `${yaml}x: &x [*x]`, 'an alias holds itself'],
  [
    'endless nesting',
    `{"openapi":"3.1.0","x":${'['.repeat(50_000)}${']'.repeat(50_000)}}`,
    'nested over 256 levels',
  ],
])('refuses %s, naming the file and the cause', async (_what, content, cause) => {
  const file = save({ 'api.yaml': content });
  const error = await load(file).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(StartError);
  expect(error.message).toContain(`host "api": openapi: ${file}`);
  expect(error.message).toContain(cause);
});

it('reads a document at the size limit, and refuses one byte more', async () => {
  const file = save({ 'api.json': json });
  const documentBytes = Buffer.byteLength(json);
  expect(ids(await load(file, { limits: { documentBytes } }))).toEqual(['POST /notes']);
  await expect(load(file, { limits: { documentBytes: documentBytes - 1 } })).rejects.toThrow(
    'is over the limit',
  );
  truncateSync(file, DEFAULT_LIMITS.documentBytes + 1);
  await expect(load(file)).rejects.toThrow('is over the limit of 64 MiB');
});

it('leaves out a broken operation with a warning that names it, and loads the rest', async () => {
  const catalog = await load(
    documentOf({
      'GET /good': {},
      'GET /nameless': { parameters: [{ in: 'query' }] },
      'GET /listless': { parameters: 'id' },
      'GET /a/../b': {},
      'GET relative': {},
      'GTE /typo': {},
      'POST /dangling': withBody({ $ref: '#/components/schemas/Gone' }),
    }),
  );
  expect(ids(catalog)).toEqual(['GET /good', 'POST /dangling']);
  expect(catalog.warnings).toEqual([
    'GET /nameless is left out: a parameter has no name.',
    'GET /listless is left out: "parameters" is not a list.',
    '/a/../b is left out: it holds a "." or ".." segment.',
    'relative is left out: a path must start with "/".',
    'GTE /typo is left out: "gte" is not a method.',
    'POST /dangling is incomplete: $ref "#/components/schemas/Gone" leads to nothing.',
  ]);
});

it('reads Swagger 2.0, and the methods that OpenAPI 3.2 adds', async () => {
  const parameters = [{ name: 'note', in: 'body', required: true, schema: { $ref: '#/definitions/Note' } }];
  const paths = { '/notes': { post: { parameters } } };
  const swagger = await load({
    swagger: '2.0',
    host: 'a.test',
    basePath: '/v1',
    paths,
    definitions: { Note: NOTE },
  });
  expect(swagger.operations[0].baseUrl).toBe('https://a.test/v1');
  expect(bodyOf(resultOf(swagger))).toEqual(NOTE);

  const latest = await load({
    openapi: '3.2.0',
    paths: { '/a': { query: {}, additionalOperations: { COPY: {} } } },
  });
  expect(latest.operations.map(({ id, isWrite }) => [id, isWrite])).toEqual([
    ['QUERY /a', false],
    ['COPY /a', true],
  ]);
});

describe('several files', () => {
  const referring = ($ref) => documentOf({ 'POST /notes': withBody({ $ref }) });

  it('are followed from each to the next, in circles too', async () => {
    const main = save({
      'spec/api.json': { openapi: '3.0.3', paths: { '/notes': { $ref: 'paths/my%20notes.yaml' } } },
      'spec/paths/my notes.yaml': dump({ post: withBody({ $ref: '../../common/types.json#/Note' }) }),
      'common/types.json': {
        Note: { properties: { text: { $ref: '#/Text' }, next: { $ref: 'types.json#/Note' } } },
        Text: NOTE,
      },
    });
    const catalog = await load(main);
    expect(catalog.warnings).toEqual([]);
    expect(bodyOf(resultOf(catalog)).properties).toEqual({ text: NOTE, next: { schemaPath: 'body/next' } });
  });

  it.each(['../private.json', '../other/private.json', 'link.json'])(
    'do not include %s, outside the tree',
    async ($ref) => {
      const secret = { description: 'private words' };
      const main = save({
        'spec/api.json': referring($ref),
        'private.json': secret,
        'other/private.json': secret,
      });
      symlinkSync('../private.json', join(dirname(main), 'link.json'));
      const catalog = await load(main);
      expect(catalog.warnings).toEqual([expect.stringContaining("is outside the document's folder tree")]);
      expect(bodyOf(resultOf(catalog))).toEqual({});
    },
  );

  it('may lie anywhere under documentRoot, and nowhere else', async () => {
    const served = referring('../../types/note.json');
    served.paths['/other'] = { put: withBody({ $ref: '../../../private.json' }) };
    const main = save({
      'repo/apis/notes/api.json': served,
      'repo/types/note.json': NOTE,
      'private.json': NOTE,
    });
    expect((await load(main)).warnings).toEqual(Array(2).fill(expect.stringContaining('Set documentRoot')));
    const catalog = await load(main, { documentRoot: join(dirname(main), '../..') });
    expect(catalog.warnings).toEqual([expect.stringMatching(/^PUT \/other is incomplete/)]);
    expect(bodyOf(resultOf(catalog))).toEqual(NOTE);
  });
});

it('warns of a repeated YAML key, and uses its last value', async () => {
  const file = save({ 'api.yaml': yaml.replace(/( *)summary: .*/, '$1summary: First\n$&') });
  const catalog = await load(file);
  expect(catalog.warnings).toEqual([expect.stringContaining(`${file}: line 9 repeats the key "summary"`)]);
  expect(resultOf(catalog).summary).toBe('Créer une note');
});

describe('a reference to an $id', () => {
  const TEXT = { type: 'string', maxLength: 7 };
  const note = (text, more) => ({ type: 'object', properties: { text }, ...more });
  const URI = 'https://schemas.test/v1/note';

  it.each([
    ['a URL', URI, { Note: note(TEXT, { $id: URI }) }],
    ['a URN', 'urn:acme:note', { Note: note(TEXT, { $id: 'urn:acme:note' }) }],
    ['a bare name', 'Note#', { Other: note(TEXT, { $id: 'Note' }) }],
    ['an anchor of the old kind', '#note', { Note: note(TEXT, { $id: '#note' }) }],
    ['a pointer into one', `${URI}#/$defs/Note`, { All: { $id: URI, $defs: { Note: note(TEXT) } } }],
    [
      'its neighbour',
      URI,
      { Note: note({ $ref: 'text' }, { $id: URI }), Text: { ...TEXT, $id: 'https://schemas.test/v1/text' } },
    ],
    ['its own $defs', URI, { Note: note({ $ref: '#/$defs/Text' }, { $id: URI, $defs: { Text: TEXT } }) }],
    [
      'the components around it',
      URI,
      { Note: note({ $ref: '#/components/schemas/Text' }, { $id: URI }), Text: TEXT },
    ],
  ])('finds %s', async (_what, $ref, schemas) => {
    const catalog = await load(
      save({ 'api.json': documentOf({ 'POST /notes': withBody({ $ref }) }, { components: { schemas } }) }),
    );
    expect(catalog.warnings).toEqual([]);
    expect(bodyOf(resultOf(catalog))).toEqual(note(TEXT));
  });
});

it.each([
  ['OpenAPI 3', '#/components/schemas', { propertyName: 'kind' }],
  ['Swagger', '#/definitions', 'kind'],
])(
  'shows the subtypes of a discriminator with no mapping, in %s',
  async (version, section, discriminator) => {
    const child = (parent, field, more) => ({
      allOf: [{ $ref: `${section}/${parent}` }, { properties: { [field]: {} } }],
      ...more,
    });
    const schemas = {
      Pet: { type: 'object', discriminator, properties: { kind: { type: 'string' } } },
      Dog: child('Pet', 'barks'),
      Puppy: child('Dog', 'teething', { 'x-ms-discriminator-value': 'young-dog' }),
      Rock: { properties: { weight: {} } },
    };
    const schema = { $ref: `${section}/Pet` };
    const paths = { '/notes': { post: { parameters: [{ name: 'pet', in: 'body', schema }] } } };
    const catalog = await load(
      version === 'Swagger'
        ? { swagger: '2.0', paths, definitions: schemas }
        : documentOf({ 'POST /notes': withBody(schema) }, { components: { schemas } }),
    );
    const shown = JSON.stringify(bodyOf(resultOf(catalog)));
    for (const word of ['Dog', 'barks', 'young-dog', 'teething']) expect(shown).toContain(`"${word}"`);
    expect(shown).not.toContain('weight');
  },
);
