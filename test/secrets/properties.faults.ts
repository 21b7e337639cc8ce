import { Readable } from 'node:stream';
import fc from 'fast-check';
import { jsonPieces } from '../../src/secrets/index.js';
import { post, read, useRig, writesAt } from './rig.js';

const rig = useRig();
const RUNS = { seed: Number(process.env.SEED ?? 22), numRuns: Number(process.env.RUNS ?? 120) };
const MARK = 'Zx81kq';
const secretOf = (characters: string) =>
  fc
    .tuple(
      ...[0, 1].map(() => fc.string({ unit: fc.constantFrom(...characters), minLength: 1, maxLength: 40 })),
    )
    .map(([a, b]) => `a${a}${MARK}${b}z`);
const around = fc.constantFrom('', 'x', 'Bearer_', '0f');

const PLACES = {
  json: {
    args: (field, text) => ({ body: { a: [{ [field]: [text] }] } }),
    seen: ({ body }, field) => JSON.parse(body).a[0][field][0],
  },
  form: {
    args: (field, text) => ({ body: { [field]: text }, contentType: 'application/x-www-form-urlencoded' }),
    seen: ({ body }, field) => new URLSearchParams(`${body}`).get(field),
  },
  multipart: {
    args: (field, text) => ({ body: { [field]: text }, contentType: 'multipart/form-data' }),
    seen: async ({ body, headers }, field) => (await new Response(body, { headers }).formData()).get(field),
  },
  query: {
    args: (field, text) => ({ query: { [field]: text } }),
    seen: ({ url }, field) => new URL(url, 'http://h').searchParams.get(field),
  },
  header: {
    args: (field, text) => ({ headerParams: { [field]: text } }),
    seen: ({ headers }, field) => headers[field],
  },
  path: {
    args: (field, text) => ({
      operationId: 'POST /by/{password}/{other}',
      pathParams: { password: 'a', other: 'b', [field]: text },
    }),
    seen: ({ url }, field) => decodeURIComponent(url.split('/')[field === 'password' ? 2 : 3]),
  },
};

test('a handle is filled in only at home under its own field, or where a rule accepts it', async () => {
  const cases = fc.record({
    value: secretOf('aB3 &=?#%+"<>$\'{}:;@'),
    place: fc.constantFrom(...Object.keys(PLACES)),
    field: fc.constantFrom('password', 'other'),
    host: fc.constantFrom('home', 'away'),
    isAccepting: fc.boolean(),
    before: around,
    after: around,
  });
  await fc.assert(
    fc.asyncProperty(cases, async ({ value, place, field, host, isAccepting, before, after }) => {
      const handle = await rig.handleOf(value);
      rig.home.requests.length = rig.away.requests.length = 0;
      const args = {
        ...post(host, undefined),
        ...(isAccepting && { operationId: 'POST /accepting' }),
        ...PLACES[place].args(field, before + handle + after),
      };
      const reply = await rig.runner.call('call_api', args);
      const sent = [...writesAt(rig.home), ...writesAt(rig.away)];
      expect(reply.text).not.toContain(MARK);
      if (host === 'home' ? field === 'password' : args.operationId === 'POST /accepting') {
        expect(sent).toEqual(writesAt(rig[host]));
        expect(await PLACES[place].seen(sent[0], field)).toBe(before + value + after);
      } else expect([reply.body.code, sent]).toEqual(['approval_required', []]);
    }),
    RUNS,
  );
});

const hexOf = (value: string) => Buffer.from(value).toString('hex');
const ENCODINGS: Record<string, (value: string) => string> = {
  plain: (value) => value,
  base64: (value) => Buffer.from(value).toString('base64'),
  base64url: (value) => Buffer.from(value).toString('base64url'),
  shifted: (value) => Buffer.from(`user:${value}!`).toString('base64'),
  hex: hexOf,
  upperHex: (value) => hexOf(value).toUpperCase(),
  url: encodeURIComponent,
  twice: (value) => encodeURIComponent(encodeURIComponent(value)),
  everyByte: (value) => hexOf(value).replace(/../g, '%$&'),
  json: (value) => JSON.stringify(value).slice(1, -1),
  html: (value) => value.replace(/[&<>"]/g, (one) => `&#${one.charCodeAt(0)};`),
};

test('an echo in any encoding that the mask knows comes back as the handle', async () => {
  const cases = fc.record({
    value: secretOf('aB3 &=?#+"<>/\né'),
    encoding: fc.constantFrom(...Object.keys(ENCODINGS)),
    isJson: fc.boolean(),
    status: fc.constantFrom(200, 400, 500),
  });
  await fc.assert(
    fc.asyncProperty(cases, async ({ value, encoding, isJson, status }) => {
      const handle = await rig.handleOf(value);
      const text = `It is ${ENCODINGS[encoding](value)} here`;
      rig.answer(
        rig.away,
        status,
        isJson ? 'application/json' : 'text/html',
        isJson ? JSON.stringify({ text }) : text,
      );
      const { data } = await rig.call(read('away'));
      expect(isJson ? data.text : data).toMatch(new RegExp(`^It is .{0,8}${handle}(-base64)?.{0,5} here$`));
    }),
    RUNS,
  );
});

test('the pieces of a large text add up to it, and each begins with the way to its place', async () => {
  const record = fc
    .jsonValue({ maxDepth: 3 })
    .map((value) => JSON.stringify({ value, pad: '"],\\'.repeat(400) }));
  const shapes = fc.constantFrom(
    ['{"a":1,"b\\"":{"items":[', ',', ']}}', '{"b\\"":{"items":['],
    ['[', ',\n', ']', '['],
    ['', '\n', '', ''],
  );
  await fc.assert(
    fc.asyncProperty(
      record,
      shapes,
      fc.integer({ min: 1000, max: 200_000 }),
      async (one, [start, between, end, opening], size) => {
        const text = Buffer.from(start + Array(1500).fill(one).join(between) + end);
        const chunks = Array.from({ length: Math.ceil(text.length / size) }, (_, at) =>
          text.subarray(at * size, (at + 1) * size),
        );
        const pieces: { json: Buffer; from: number }[] = [];
        for await (const piece of jsonPieces(Readable.from(chunks), 1e7, Error)) pieces.push(piece);
        expect(pieces.length).toBeGreaterThan(2);
        expect(Buffer.concat(pieces.map(({ json, from }) => json.subarray(from))).equals(text)).toBe(true);
        for (const { json, from } of pieces.slice(1)) expect(json.toString('utf8', 0, from)).toBe(opening);
      },
    ),
    { ...RUNS, numRuns: 9 },
  );
});
