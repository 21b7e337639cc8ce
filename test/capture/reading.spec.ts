import { randomBytes, randomUUID } from 'node:crypto';
import { mkdir, open, rm, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { GIB, KIB, MIB } from '../../config/index.js';
import { LocalStore } from '../../src/assets/stores/local-store.js';
import { eventually, type Runner } from '../support/index.js';
import { ACROSS_2_GIB, expectPagesPast2GiB, expectPagesToAddUp, pageThrough } from './paging.js';
import {
  booksOf,
  CONTENT,
  EMPTY_BOOKS,
  listed,
  newCompany,
  pageOf,
  READ,
  type Rig,
  startRig,
} from './rig.js';

const INLINE = 24 * KIB;
const JSON_TYPE = 'application/json';

let rig: Rig;
let runner: Runner;

const page = (assetId: string, window?: object) => runner.result('call_api', pageOf(assetId, window));
const query = (artifactId: string, args = {}) => runner.call('query_artifact', { artifactId, ...args });
const objectOf = (assetId: string) => join(rig.dataDir, 'assets', assetId);

beforeAll(async () => void (rig = await startRig({ limits: { requestsPerMinute: 1e6 } }, [CONTENT])));
beforeEach(async () => {
  rig.reset();
  runner = await newCompany(rig);
});
afterAll(() => rig.close());

describe('pages of an asset', () => {
  test('add up to the stored bytes, for random Unicode text and window sizes', () => expectPagesToAddUp(rig));

  test('are read at offsets past 2 GiB', async () => {
    const [assetId, byteSize] = [randomUUID(), 5 * GIB];
    await mkdir(objectOf(''), { recursive: true });
    // A sparse file, which takes no room.
    const file = await open(objectOf(assetId), 'w');
    await file.write(ACROSS_2_GIB.text, ACROSS_2_GIB.offset);
    await file.truncate(byteSize).finally(() => file.close());
    await expectPagesPast2GiB(rig, assetId, byteSize).finally(() => rm(objectOf(assetId)));
  });

  test('take only their window and one byte from the store, and create nothing', async () => {
    const assetId = await rig.save(runner, 'x'.repeat(MIB));
    const books = await booksOf(rig, runner);
    const get = jest.spyOn(rig.app.get(LocalStore), 'get');
    expect((await page(assetId, { offsetBytes: '1000' })).data).toHaveLength(INLINE);
    expect(get.mock.calls).toEqual([[assetId, { start: 1000, end: 1001 + INLINE }]]);
    expect(await page(assetId)).toMatchObject({
      data: null,
      preview: 'x'.repeat(2000),
      artifact: { artifactId: assetId },
    });
    expect(await booksOf(rig, runner)).toEqual(books);
    expect(rig.host.requests).toHaveLength(1);
  });

  test.each([
    ['€uro', 'text/plain', 1, 'response_text_invalid_offset'],
    ['€uro', 'text/plain', 7, 'response_text_invalid_offset'],
    [Buffer.from([0x61, 0xff]), 'text/plain', 0, 'response_text_invalid_utf8'],
    [Buffer.from('€').subarray(0, 2), 'text/plain', 0, 'response_text_invalid_utf8'],
    ['%PDF', 'application/pdf', 0, 'response_text_requires_text_content'],
  ])(
    'of %j as %s at %d give %s, as does a window on the live response',
    async (body, type, offsetBytes, error) => {
      const assetId = await rig.save(runner, body, type);
      expect(await page(assetId, { offsetBytes })).toMatchObject({ ok: false, error, data: null });
      expect(await runner.result('call_api', { ...READ, responseText: { offsetBytes } })).toMatchObject({
        ok: false,
        error,
      });
    },
  );

  test('may start at the very end, and be of a single-byte charset', async () => {
    const assetId = await rig.save(runner, Buffer.from('déjà vu', 'latin1'), 'text/csv; charset=ISO-8859-1');
    expect((await page(assetId, { offsetBytes: 1, limitBytes: 4 })).data).toBe('éjà ');
    expect(await page(assetId, { offsetBytes: 7 })).toMatchObject({
      data: '',
      responseText: { nextOffsetBytes: null },
    });
  });

  test.each([{ limitBytes: 3 }, { limitBytes: INLINE + 1 }, { offsetBytes: -1 }, { offsetBytes: 0.5 }])(
    'refuse the window %j',
    async (window) => {
      const reply = await runner.call('call_api', pageOf(randomUUID(), window));
      expect(reply).toMatchObject({ status: 400, body: { code: 'invalid_arguments' } });
    },
  );

  test.each([
    ['ignores the range', undefined, Infinity],
    ['sends another range', { start: 0, end: 5, total: 100 }, 5],
    ['names another total', { start: 10, end: 15, total: 101 }, 5],
    ['sends too little', { start: 10, end: 15, total: 100 }, 4],
    ['never stops sending', { start: 10, end: 15, total: 100 }, Infinity],
  ])('are refused when the store %s', async (_name, sent, byteSize) => {
    const assetId = await rig.save(runner, 'x'.repeat(100));
    const body = Readable.from(
      (function* () {
        for (let count = 0; count < byteSize; count++) yield Buffer.from('x');
      })(),
    );
    jest.spyOn(rig.app.get(LocalStore), 'get').mockResolvedValue({ body, sent });
    const result = await page(assetId, { offsetBytes: 10, limitBytes: 4 });
    expect(result).toMatchObject({ ok: false, error: 'response_text_invalid_range', data: null });
    await eventually(() => body.destroyed);
  });

  test('say so when the object is damaged or gone', async () => {
    const assetId = await rig.save(runner, 'x'.repeat(100));
    await truncate(objectOf(assetId), 99);
    expect((await page(assetId, { limitBytes: 4 })).error).toBe('response_text_invalid_range');
    await rm(objectOf(assetId));
    expect((await page(assetId, {})).error).toBe('asset_store_unavailable');
    expect(await query(assetId)).toMatchObject({ status: 503, body: { code: 'asset_store_unavailable' } });
  });
});

describe('a window on a live response', () => {
  test('stores nothing of a small one', async () => {
    rig.serve('{"a":1}', { type: JSON_TYPE });
    const result = await runner.result('call_api', {
      ...READ,
      responseText: { offsetBytes: 1, limitBytes: 4 },
    });
    expect(result).toMatchObject({ data: '"a":', responseText: { nextOffsetBytes: 5, totalBytes: 7 } });
    expect(await booksOf(rig, runner)).toEqual(EMPTY_BOOKS);
  });

  test('fetches a large one once, and paging goes on in its snapshot', async () => {
    const text = '€'.repeat(20_000);
    rig.serve(text, { framing: 'gzip' });
    const { data, artifact } = await runner.result('call_api', { ...READ, responseText: { limitBytes: 10 } });
    expect(data).toBe('€€€');
    expect(await pageThrough(runner, artifact.artifactId, [INLINE])).toBe(text);
    expect(rig.host.requests).toHaveLength(1);
  });

  test.each([6, 4000])(
    "fetches a host's own asset, with an id of %d bytes, once for each run",
    async (length) => {
      const [id, text] = [randomBytes(length / 2).toString('hex'), '€'.repeat(20_000)];
      rig.serve(text);
      expect(await pageThrough(runner, id, [INLINE])).toBe(text);
      expect(rig.host.requests.map(({ url }) => url)).toEqual([`/api/assets/${id}/content`]);
      const later = await rig.admit({ companyId: runner.binding.companyId });
      await later.result('call_api', pageOf(id, {}));
      expect(rig.host.requests).toHaveLength(2);
      expect(await listed(rig, 'assets', runner)).toHaveLength(2);
    },
  );
});

describe('query_artifact', () => {
  const rows = (count: number) =>
    Array.from(
      { length: count },
      (_, n) =>
        `{"id":${9007199254740993n + BigInt(n)},"price":1.10,"owner":{"team":${n % 4}},"notes":"${'n'.repeat(99)}"}`,
    );
  const saveRows = (count: number) => rig.save(runner, `{"items":[${rows(count)}]}`, JSON_TYPE);

  test('has a definition of at most 1,500 bytes', async () => {
    const { tools } = (await runner.request('GET', '/runner/v1/tools')).body;
    const definition = tools.find(({ name }: { name: string }) => name === 'query_artifact');
    expect(Buffer.byteLength(JSON.stringify(definition))).toBeLessThanOrEqual(1500);
  });

  test('gives chosen fields of the matching items with their digits, in replies that fit', async () => {
    const artifactId = await saveRows(6000);
    const args = { pointer: '/items', where: '{"owner.team":2}', fields: ['id', 'price'], limit: 9999 };
    const ids: string[] = [];
    let cursor = null;
    do {
      const { text, body } = await query(artifactId, { ...args, cursor });
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(INLINE);
      expect(body.result.matched).toBe(1500);
      ids.push(...text.match(/(?<=\{"id":)\d+(?=,"price":1\.10\})/g)!);
      cursor = body.result.nextCursor;
    } while (cursor);
    expect(ids).toEqual(Array.from({ length: 1500 }, (_, n) => String(9007199254740995n + BigInt(4 * n))));
  });

  test('finds text at offsets that a page can start from', async () => {
    const assetId = await rig.save(runner, `${'€'.repeat(100_000)}Traceback: here`);
    const { items } = (await query(assetId, { find: 'Traceback' })).body.result;
    expect(items).toEqual([{ offsetBytes: 300_000, context: expect.stringMatching(/^€+Traceback: here$/) }]);
    expect((await page(assetId, { offsetBytes: items[0].offsetBytes })).data).toBe('Traceback: here');
  });

  test('takes JSON up to its limit, and find any size', async () => {
    const assetId = await rig.save(runner, '[1,2]', JSON_TYPE);
    rig.limits.queryJsonBytes = 5;
    expect((await query(assetId)).body.result.items).toEqual([1, 2]);
    rig.limits.queryJsonBytes = 4;
    expect(await query(assetId)).toMatchObject({ status: 422, body: { code: 'artifact_too_large' } });
    expect((await query(assetId, { find: '2' })).body.result.matched).toBe(1);
  });

  test('lets other calls be answered meanwhile, and withholds its answer once the artifact is denied', async () => {
    const artifactId = await saveRows(40_000);
    const get = jest.spyOn(rig.app.get(LocalStore), 'get');
    const slow = query(artifactId, { pointer: '/items', where: { id: 0 } });
    await eventually(() => get.mock.calls.length > 0);
    await rig.admin('POST', `/admin/v1/assets/${artifactId}/deny`);
    expect(await slow).toMatchObject({ status: 404, body: { code: 'asset_not_found' } });
  });

  test('takes a cursor only for the artifact and the question that gave it', async () => {
    const [artifactId, other] = [await saveRows(3), await saveRows(3)];
    const args = { pointer: '/items', fields: ['price'], limit: 1 };
    const cursor: string = (await query(artifactId, args)).body.result.nextCursor;
    expect((await query(artifactId, { ...args, cursor, limit: 5 })).body.result.items).toHaveLength(2);

    const expectRefusal = async (id: string, changes: object) =>
      expect(await query(id, { ...args, cursor, ...changes })).toMatchObject({
        status: 400,
        body: { code: 'invalid_cursor' },
      });
    await expectRefusal(other, {});
    await expectRefusal(artifactId, { fields: ['id'] });
    await expectRefusal(artifactId, { where: { price: 1.1 } });
    await expectRefusal(artifactId, { cursor: 2 });
    await expectRefusal(artifactId, { cursor: '-'.repeat(5000) });
    const edits = fc.tuple(
      fc.nat(cursor.length),
      fc.nat(3),
      fc.string({ unit: fc.constantFrom(...'019zZ-.+ é'), maxLength: 3 }),
    );
    await fc.assert(
      fc.asyncProperty(edits, async ([at, dropped, added]) => {
        const edited = cursor.slice(0, at) + added + cursor.slice(at + dropped);
        fc.pre(edited !== cursor);
        await expectRefusal(artifactId, { cursor: edited });
      }),
      { seed: 815, numRuns: 100 },
    );
  });

  test('answers random arguments within the inline limit, or refuses them with a reason', async () => {
    const awkward = `{"items":[${rows(20)},null,[[1e999,-0]],"${'\\u0000'.repeat(9000)}"],"__proto__":{"":{"a.b":"\\ud800"}}}`;
    const artifacts = [
      await rig.save(runner, awkward, JSON_TYPE),
      await rig.save(runner, awkward.slice(0, 3000), JSON_TYPE),
      await rig.save(runner, rows(9).join('\r\n'), 'application/x-ndjson'),
      await rig.save(runner, Buffer.from(awkward, 'utf16le'), `${JSON_TYPE}; charset=utf-16le`),
      await rig.save(runner, Buffer.alloc(30_000, '\x80\x01id', 'latin1')),
      await rig.save(runner, 'PK', 'application/zip'),
    ];
    const key = fc.constantFrom(
      'items',
      'id',
      'owner',
      'team',
      '0',
      '21',
      '22',
      '-',
      '',
      '__proto__',
      'constructor',
      'a.b',
      '~',
      '~1',
      '🙂',
    );
    const path = (separator: string) =>
      fc.array(key, { minLength: 1, maxLength: 3 }).map((keys) => keys.join(separator));
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom('\0', '\ud800', '/'.repeat(4096), 'x'.repeat(5000), 2 ** 53, -1),
    );
    const mostly = (likely: fc.Arbitrary<unknown>) => fc.oneof({ arbitrary: likely, weight: 8 }, junk);
    const limit = mostly(fc.integer({ min: 1, max: 1e9 }));
    const ofJson = {
      pointer: mostly(
        fc.oneof(
          fc.constant('/items'),
          path('/').map((keys) => `/${keys}`),
        ),
      ),
      where: mostly(fc.dictionary(path('.'), junk, { maxKeys: 2 })),
      fields: mostly(fc.array(path('.'), { maxLength: 4 })),
      limit,
    };
    const args = fc.oneof(
      { arbitrary: fc.record(ofJson, { requiredKeys: [] }), weight: 4 },
      fc.record({ find: mostly(fc.constantFrom('id', '\x01', '\\u0000', 'n'.repeat(99))), limit }),
      fc.record({ ...ofJson, artifactId: junk, find: junk, cursor: junk }, { requiredKeys: [] }),
    );
    const seen = new Set<string>();
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...artifacts), args, async (artifactId, given) => {
        const { status, text, body } = await query(artifactId, given);
        seen.add(body.code ?? 'answered');
        expect([200, 400, 404, 422]).toContain(status);
        expect(Buffer.byteLength(text)).toBeLessThanOrEqual(status === 200 ? INLINE : 2 * KIB);
      }),
      { seed: 8, numRuns: 250 },
    );
    expect([...seen]).toEqual(
      expect.arrayContaining(['answered', 'invalid_arguments', 'invalid_json_response']),
    );
  });
});
