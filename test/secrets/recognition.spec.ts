import { generateKeyPairSync } from 'node:crypto';
import { atOnce } from '../../src/platform/index.js';
import { Search } from '../../src/secrets/recognition/find-secrets.js';
import { findSecrets, hintsOf } from '../../src/secrets/recognition/index.js';
import { documentOf, load } from '../catalog/support.js';
import { Dice } from '../soak/dice.js';

const hintsFor = (path = '/things', schema?) =>
  hintsOf({ path, docs: { responses: [{ schema }] }, resolve: (node) => node });
const bytesOf = (body) => Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
const find = (body, hints = hintsFor(), fields = []) => atOnce(findSecrets(bytesOf(body), hints, fields));
const valuesIn = (...args: Parameters<typeof find>) => find(...args).map(({ value }) => value);
const pathsIn = (...args: Parameters<typeof find>) => find(...args).map(({ path }) => path);

const RANDOM = 'k3Jx9QvT7mB2wLp5Zc8R';
const PEM = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  .privateKey.export({ type: 'pkcs8', format: 'pem' })
  .toString()
  .trim();
const base64url = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
// Each is put together here, so that no scanner takes this file for a leak.
const TOKENS = [
  ['ghp', 'a1'.repeat(18)].join('_'),
  ['glpat', RANDOM].join('-'),
  ['xoxb', '1234567890', RANDOM].join('-'),
  ['sk', 'live', RANDOM].join('_'),
  ['sk', RANDOM + RANDOM].join('-'),
  ['hvs', RANDOM + 'abcd'].join('.'),
  'AKIA' + 'ABCDEFGH23456789',
  [base64url({ alg: 'RS256', x5c: 'a'.repeat(900) }), base64url({ sub: 'b'.repeat(900) }), RANDOM].join('.'),
  PEM,
];
const SECRET_NAMES =
  `password db_pass newPassword PASSWORD_HASH smtppassword pwd passphrase client_secret secretValue token
  access_token client_token X-Auth-Token apikey api_key2 privateKeyPem SecretAccessKey primaryKey jwt Authorization
  recovery_codes password_for_meetings credentials DB_PASSWORD_PROD api_key_live client_secret_previous
  password_confirmation`.split(/\s+/);
const OTHER_NAMES =
  `id name key secretName secret_id token_type tokenCount next_page_token nextpagetoken NextToken cursor
  continuationToken sync_token idempotency_key public_key access_key_id password_url has_password country_code author
  boarding_pass keyboard shipping PWD`.split(/\s+/);

describe('by its name', () => {
  it.each(SECRET_NAMES)('%s is a secret, at any depth', (name) => {
    expect(find({ a: [{ b: { [name]: RANDOM } }] })).toMatchObject([
      { value: RANDOM, field: name, path: `a.b.${name}` },
    ]);
  });

  it.each(OTHER_NAMES)('%s is no secret', (name) => {
    expect(find({ [name]: RANDOM })).toEqual([]);
  });

  it.each([
    [{ password: 'cat' }, ['cat']],
    [
      { passwords: { admin: 'correcthorse', updated_at: 'today' }, credentials: { pw: 'cat' } },
      ['correcthorse', 'cat'],
    ],
    [{ secrets: [{ visibility: 'all' }], other: { secrets: { name: 'ci', visibility: 'all' } } }, []],
    [{ pin: '4821', address: { pin: '560001', city: 'Bengaluru' } }, ['4821']],
    [{ password: '', secret: '********', token: null, api_key: 'hw-secret-abc123' }, []],
    [{ permissions: { secrets: 'read' }, token: 'https://example.com/token', primaryKey: 'id' }, []],
    [{ paging: { token: RANDOM }, page: { has_more: true, token: RANDOM } }, []],
    [{ apiKey: { id: '7', name: 'ci', key: RANDOM }, password: { value: 'cat' } }, [RANDOM, 'cat']],
    [{ secrets: { DB_LOGIN: 'cat' }, volume: { secret: { secretName: 'tls' } } }, ['cat']],
    [
      {
        env: [
          { name: 'DB_PASSWORD', value: 'cat' },
          { name: 'DB_HOST', value: 'db' },
        ],
      },
      ['cat'],
    ],
    [
      [
        { Type: 'SecureString', Value: 'cat' },
        { Type: 'String', Value: 'dog' },
      ],
      ['cat'],
    ],
    [
      [
        { value: 'cat', masked: true },
        { value: 'dog', masked: false },
      ],
      ['cat'],
    ],
    [{ keys: [{ kty: 'EC', x: 'public', d: 'cat' }] }, ['cat']],
    [{ data: { secret_id: 'cat', secret_id_accessor: 'dog' } }, ['cat']],
  ])('%j holds %j', (body, values) => {
    expect(valuesIn(body)).toEqual(values);
  });
});

describe('by its form', () => {
  it.each(TOKENS.map((token) => [token.slice(0, 8), token]))(
    '%s… is found alone and in a text',
    (_start, token) => {
      expect(valuesIn({ a: token, b: `Déjà "vu":\n${token}\tand more` })).toEqual([token, token]);
    },
  );

  it.each([
    ['postgres://app:s3cr3t@db:5432/main', ['s3cr3t']],
    ['Server=db;Password=s3cr3t;User=app', ['s3cr3t']],
    ['PATH=/bin\nDB_PASSWORD=s3cr3t\n', ['s3cr3t']],
    ['{"user":"app","password":"s3cr3t"}', ['s3cr3t']],
    [btoa(PEM), [btoa(PEM)]],
    [PEM.slice(0, 100), [PEM.slice(0, 100)]],
    ['https://example.com:8443/@ann and mailto:ann@example.com', []],
    ['postgres://app:${PASSWORD}@db/main', []],
    ['A file that begins with -----BEGIN PRIVATE KEY----- is a key. Reset your password.', []],
    ['-----BEGIN PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE\n-----END PUBLIC KEY-----', []],
  ])('%j holds %j', (text, values) => {
    expect(valuesIn({ text })).toEqual(values);
  });

  it('a cursor may have the form of a token', () => {
    expect(find({ next_cursor: TOKENS[7] })).toEqual([]);
  });
});

describe('by the document', () => {
  const text = (keys) => ({ type: 'string', ...keys });

  it.each([
    [{ format: 'password' }, true],
    [{ writeOnly: true }, true],
    [{ 'x-sensitive': true }, true],
    [{ 'x-ms-secret': true }, true],
    [{ description: 'The password of the mailbox.' }, true],
    [{ description: 'It is shown only once.' }, true],
    [{ description: 'The name of the secret.' }, false],
    [{ description: 'Whether a password is set.' }, false],
    [{ 'x-sensitive': false }, false],
  ])('a field with %j is a secret: %s', (keys, isSecret) => {
    const hints = hintsFor('/things', {
      items: { properties: { inner: { properties: { blob: text(keys) } } } },
    });
    expect(pathsIn([{ inner: { blob: 'cat', other: 'dog' } }], hints)).toEqual(
      isSecret ? ['inner.blob'] : [],
    );
    expect([hints.fields, hints.givesCause]).toEqual([isSecret ? ['inner.blob'] : [], isSecret]);
  });

  it('a token that is described as a cursor is none', () => {
    const hints = hintsFor('/things', {
      properties: { token: text({ description: 'A token for the next page.' }) },
    });
    expect([find({ token: RANDOM }, hints), hints.givesCause]).toEqual([[], false]);
  });

  it('a circular schema is followed to any depth', async () => {
    const self = { $ref: '#/components/schemas/Node' };
    const Node = {
      oneOf: [
        { properties: { next: self, blob: text({ format: 'password' }) } },
        { properties: { next: { ...self } } },
      ],
    };
    const responses = { 200: { content: { 'application/json': { schema: self } } } };
    const { operations } = await load(
      documentOf({ 'GET /a': { responses } }, { components: { schemas: { Node } } }),
    );
    const body = `${'{"next":'.repeat(50)}{"blob":"cat"}${'}'.repeat(50)}`;
    expect(valuesIn(body, hintsOf(operations[0]))).toEqual(['cat']);
  });

  it.each([
    ['/secrets/{name}', { name: 'db', value: 'cat', created_at: '2026-01-01' }, ['value']],
    ['/secrets', { data: [{ id: '1', name: 'db' }], metadata: { next: 'b' } }, []],
    [
      '/secrets',
      { items: [{ metadata: { name: 'db' }, type: 'Opaque', data: { a: 'cat' } }] },
      ['items.data.a'],
    ],
    ['/watch', { object: { kind: 'Secret', stringData: { a: 'cat' } } }, ['object.stringData.a']],
    ['/configmaps', { kind: 'ConfigMap', metadata: {}, data: { a: 'cat' } }, []],
    [
      '/secret/data/{path}',
      { data: { data: { a: { b: ['cat'] } }, metadata: { by: 'ann' } } },
      ['data.data.a.b'],
    ],
    ['/api-keys', { data: { id: '1', key: RANDOM } }, ['data.key']],
    ['/projects', { data: { id: '1', key: RANDOM } }, []],
  ])('%s with %j has secrets at %j', (path, body, paths) => {
    expect(pathsIn(body, hintsFor(path))).toEqual(paths);
  });
});

it('a rule names fields of any name, with all that is below them', () => {
  const body = { rows: [{ id: 'a', code: 7, extra: { b: ['c'] } }], code: 'd' };
  expect(find(body, hintsFor(), ['rows.code', '*.extra'])).toMatchObject([
    { value: '7', isNumber: true },
    { value: 'c', path: 'rows.extra.b' },
  ]);
});

it.each([
  ['JSON Lines', '{"a":1}\n{"password":"cat"}\n'],
  ['a repeated key', '{"password":"cat","password":null}'],
  ['a text that is cut off', '[{"password":"cat'],
  ['white space and a BOM', '\ufeff{\r\n  "password" :\r\n    "cat"\r\n}'],
  ['a raw line break', '{"text":"a\nb\\nDB_PASSWORD=cat"}'],
  ['escapes', '{"password":"\\u0063at"}'],
  ['deep nesting', `${'[{"a":'.repeat(20_000)}{"password":"cat"}`],
])('a secret is found in spite of %s', (_kind, body) => {
  expect(valuesIn(body)).toEqual(['cat']);
});

it('in random bodies, the quick test hides nothing, and text in the place of each secret leaves the rest whole', () => {
  const dice = new Dice('recognition');
  const names = [
    ...SECRET_NAMES,
    ...OTHER_NAMES,
    'value',
    'name',
    'type',
    'kind',
    'data',
    'secret',
    'masked',
  ];
  const pieces = [
    ...TOKENS,
    RANDOM,
    'é€😀',
    '"',
    '\\',
    '\n',
    'a://b:cat@c',
    'API_KEY=cat',
    'Secret',
    'password',
    'true',
  ];
  const textOf = () => Array.from({ length: dice.between(1, 3) }, () => dice.oneOf(pieces)).join(' ');
  const valueOf = (depth) => {
    if (depth === 0 || dice.chance(30))
      return dice.chance(50) ? dice.oneOf([RANDOM, 'cat', true, 7]) : textOf();
    const values = Array.from({ length: dice.between(1, 3) }, () => valueOf(depth - 1));
    return dice.chance(20) ? values : Object.fromEntries(values.map((value) => [dice.oneOf(names), value]));
  };
  const hints = hintsFor();
  let withSecrets = 0;
  for (let round = 0; round < 2000; round++) {
    const plain = JSON.stringify({ [dice.oneOf(names)]: valueOf(2) }, null, dice.oneOf([0, 2]));
    // Some hosts escape slashes, and some every equals sign.
    const body = Buffer.from(
      dice.chance(30) ? plain.replaceAll('/', '\\/').replaceAll('=', '\\u003d') : plain,
    );
    const found = atOnce(findSecrets(body, hints));
    expect([plain, found]).toEqual([plain, atOnce(new Search(body, hints).run([]))]);
    const between = [...found, { start: body.length }].map(({ start }, at) =>
      body.toString('utf8', found[at - 1]?.end, start),
    );
    const restored = JSON.parse(
      between.reduce((text, part, at) => `${text}<${at - 1}>${part}`),
      (_key, value) =>
        typeof value === 'string' ? value.replace(/<(\d+)>/g, (_mark, at) => found[at].value) : value,
    );
    expect(restored).toEqual(JSON.parse(plain));
    if (found.length > 0) withSecrets++;
  }
  expect(withSecrets).toBeGreaterThan(500);
  expect(withSecrets).toBeLessThan(1800);
});
