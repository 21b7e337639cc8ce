import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { KIB, MIB } from '../../config/index.js';
import { Spool } from '../../src/assets/spool.js';
import { dumpDatabase, eventually, type Runner } from '../support/index.js';
import {
  booksOf,
  download,
  EMPTY_BOOKS,
  FRAMINGS,
  holding,
  listed,
  localObjects,
  newCompany,
  READ,
  type Rig,
  SENSITIVE,
  startRig,
  temporaryFiles,
  TOKEN,
  WRITE,
} from './rig.js';
import { sha256 } from '../assets/store-contract.js';

const INLINE = 24 * KIB;
const LIMIT = 4 * MIB;
const FAILED_CAPTURE = { stored: 0, reserved: 0, run: LIMIT };

let rig: Rig;
let runner: Runner;

const text = (byteSize: number) => 'x'.repeat(byteSize);
const read = (args = {}) => runner.result('call_api', { ...READ, ...args });
const save = () => runner.result('save_api_response', READ);
const books = () => booksOf(rig, runner);
const failed = (error: string, outcome = 'read_failed') => ({ ok: false, error, outcome });

beforeAll(async () => void (rig = await startRig({ limits: { captureBytes: LIMIT } })));
beforeEach(async () => {
  rig.reset();
  runner = await newCompany(rig);
});
afterEach(() => expect(temporaryFiles(rig)).toEqual([]));
afterAll(() => rig.close());

describe.each(FRAMINGS)('a %s body', (framing) => {
  test.each([INLINE - 1, INLINE])('of %d bytes is inline, and charged to nobody', async (size) => {
    rig.serve(text(size), { framing });
    const result = await read();
    expect(result).toMatchObject({ ok: true, data: text(size) });
    expect(result.artifact).toBeUndefined();
    expect(await books()).toEqual(EMPTY_BOOKS);
  });

  test.each([INLINE + 1, LIMIT - 1, LIMIT])(
    'of %d bytes is a snapshot, charged at its size',
    async (size) => {
      const body = randomBytes(size).toString('hex').slice(0, size);
      rig.serve(body, { framing });
      const { artifact, ...result } = await read();
      expect(result).toMatchObject({
        ok: true,
        outcome: 'completed',
        data: null,
        preview: body.slice(0, 2000),
      });
      expect(artifact).toMatchObject({ byteSize: size, sha256: sha256(body), contentType: 'text/plain' });
      expect(sha256((await download(runner, artifact.artifactId)).bytes)).toBe(sha256(body));
      expect(await books()).toEqual({ stored: size, reserved: 0, run: size });
    },
  );

  test('of one byte over the capture limit is refused', async () => {
    rig.serve(text(LIMIT + 1), { framing });
    const guidance = expect.stringMatching(/narrow or page/i);
    expect(await read()).toMatchObject({ ...failed('api_response_too_large'), guidance });
    // Only a declared length is refused before anything is reserved.
    expect(await books()).toEqual(framing === 'plain' ? EMPTY_BOOKS : FAILED_CAPTURE);
  });

  test.each([
    [INLINE, false],
    [INLINE + 1, true],
    [MIB, true],
  ])(
    'of an error with %d bytes is shown up to the inline limit, and never stored',
    async (byteSize, truncated) => {
      rig.serve(text(byteSize), { framing, status: 422 });
      const data = text(INLINE);
      expect(await save()).toMatchObject({ ...failed('api_error', 'rejected'), data, byteSize, truncated });
      expect(await books()).toEqual(EMPTY_BOOKS);
    },
  );

  test('of a sensitive operation is inline up to its limit, and refused past it', async () => {
    rig.limits.sensitiveResponseBytes = MIB;
    for (const size of [MIB - 1, MIB]) {
      rig.serve(text(size), { framing });
      expect((await read(SENSITIVE)).data).toHaveLength(size);
    }
    rig.serve(text(MIB + 1), { framing });
    expect(await read(SENSITIVE)).toMatchObject({ ...failed('api_response_too_large'), data: null });
    expect(await books()).toEqual(EMPTY_BOOKS);
  });
});

describe('a snapshot', () => {
  test('of JSON comes with an outline, and a preview that ends on a whole character', async () => {
    const items = Array.from({ length: 99 }, (_, id) => ({ id, name: '🙂'.repeat(900) }));
    rig.serve(JSON.stringify({ items }), { type: 'application/json' });
    const { outline, preview } = await read();
    expect(outline).toEqual({ items: [{ id: 'number', name: 'string' }] });
    expect(preview).toBe(`{"items":[{"id":0,"name":"${'🙂'.repeat(493)}`);
  });

  test.each(['image/png', null])('holds a binary body of any size whose type is %s', async (type) => {
    const body = Buffer.from([0x89, 0, 0xff]);
    rig.serve(body, { type });
    const { artifact, preview } = await read();
    expect(artifact).toMatchObject({ sha256: sha256(body), contentType: type ?? 'application/octet-stream' });
    expect(preview).toBeUndefined();
    expect(await books()).toEqual({ stored: 3, reserved: 0, run: 3 });
  });

  test.each([
    ['a web page', `<html>${text(MIB)}`, false],
    ['an open string', `{"a":"${text(INLINE)}`, false],
    ['deep nesting', '['.repeat(INLINE) + ']'.repeat(INLINE), true],
    ['long numbers', `[${'-1.5e+300,'.repeat(INLINE)}1]`, true],
    ['a BOM and emoji', `\ufeff["${'🙂'.repeat(INLINE)}"]`, true],
  ])('of JSON with %s is kept, and is a success only if it parses', async (_name, body, ok) => {
    rig.serve(body, { type: 'application/json' });
    const result = await runner.result('call_api', WRITE);
    expect(result).toMatchObject(ok ? { outcome: 'completed' } : failed('invalid_json_response', 'unknown'));
    expect([result.artifact.byteSize, (await save()).ok]).toEqual([Buffer.byteLength(body), true]);
  });

  test("of a write's response is replayed, not made again", async () => {
    rig.serve(text(MIB));
    const first = await runner.result('call_api', WRITE, 'export');
    expect(first.artifact.byteSize).toBe(MIB);
    expect(await runner.result('call_api', WRITE, 'export')).toEqual(first);
    expect(rig.host.requests).toHaveLength(1);
  });

  test('that fails makes a write unknown, to be inspected', async () => {
    rig.serve(text(LIMIT + 1));
    expect(await read(WRITE)).toMatchObject({
      ...failed('api_response_too_large', 'unknown'),
      guidance: expect.stringMatching(/inspect/i),
    });
  });

  test('passes through a file that only its owner can read', async () => {
    const responses: ServerResponse[] = [];
    rig.host.handler = holding(100 * KIB, responses);
    const result = read();
    const file = await eventually(() => temporaryFiles(rig)[0]);
    const modeOf = (...path: string[]) => statSync(join(rig.dataDir, ...path)).mode & 0o777;
    expect([modeOf('spool'), modeOf('spool', file)]).toEqual([0o700, 0o600]);
    expect(await books()).toEqual({ stored: 0, reserved: LIMIT, run: LIMIT });
    responses[0].end();
    expect((await result).ok).toBe(true);
  });
});

describe('a host that misbehaves', () => {
  async function expectBrokenOff(guidance: RegExp) {
    expect(await read()).toMatchObject({
      ...failed('api_transport_failure'),
      guidance: expect.stringMatching(guidance),
    });
    expect(await books()).toEqual(FAILED_CAPTURE);
  }

  /** Sends a little every few milliseconds, `times` times. */
  const dripping = (times: number) => async (_request: unknown, response: ServerResponse) => {
    response.writeHead(200, { 'content-type': 'text/plain' }).write(text(100 * KIB));
    for (let sent = 0; sent < times && !response.destroyed; sent++) await delay(10, response.write('x'));
    response.end();
  };

  test('with a small gzip that inflates past the limit has no more than the limit written', async () => {
    const bomb = gzipSync(Buffer.alloc(16 * LIMIT));
    expect(bomb.length).toBeLessThan(100 * KIB);
    rig.serve(bomb, { headers: { 'content-encoding': 'gzip' } });
    const spool = rig.app.get(Spool);
    const remove = spool.remove.bind(spool);
    let written = 0;
    jest.spyOn(spool, 'remove').mockImplementation((id) => {
      written = statSync(join(rig.dataDir, 'spool', `${id}.part`)).size;
      return remove(id);
    });
    expect(await read()).toMatchObject(failed('api_response_too_large'));
    expect(written).toBeGreaterThan(0);
    expect(written).toBeLessThanOrEqual(LIMIT);
  });

  test('with a Content-Length over the limit is hung up on before it sends a byte', async () => {
    let closed: Promise<unknown> | undefined;
    rig.host.handler = (_request, response) => {
      closed = once(response, 'close');
      response.writeHead(200, { 'content-length': 2 ** 40 }).flushHeaders();
    };
    expect(await read()).toMatchObject(failed('api_response_too_large'));
    await closed;
  });

  test('with less than its Content-Length leaves no snapshot', async () => {
    rig.host.handler = (_request, response) =>
      void response
        .writeHead(200, { 'content-length': MIB })
        .write(text(MIB - 1), () => response.socket!.end());
    await expectBrokenOff(/broke off/);
  });

  test('with more than its Content-Length cannot pass the limit that way', async () => {
    rig.serve(text(2 * LIMIT), { headers: { 'content-length': String(100 * KIB) } });
    const { artifact, error } = await read();
    // The surplus breaks the connection, either before or after the declared bytes have been read.
    expect([100 * KIB, 'api_transport_failure']).toContain(artifact?.byteSize ?? error);
    expect(await books()).toMatchObject({ stored: artifact?.byteSize ?? 0, reserved: 0 });
  });

  test('with a cut-off gzip stream leaves no snapshot', async () => {
    rig.serve(gzipSync(randomBytes(MIB)).subarray(0, -20), { headers: { 'content-encoding': 'gzip' } });
    await expectBrokenOff(/broke off/);
  });

  test('by stalling is given up, while one that is only slow is not', async () => {
    rig.limits.stallMs = 500;
    rig.host.handler = holding(100 * KIB);
    await expectBrokenOff(/silent/);
    rig.host.handler = dripping(70);
    expect((await read()).artifact.byteSize).toBe(100 * KIB + 70);
  });

  test('by never ending is given up at the deadline', async () => {
    rig.limits.downloadMs = 500;
    rig.host.handler = dripping(Infinity);
    await expectBrokenOff(/took over/);
  });

  test('with an error body that breaks off still has its start shown', async () => {
    rig.host.handler = (_request, response) =>
      void response.writeHead(500).write(text(MIB), () => response.socket!.end());
    const result = await read();
    expect(result).toMatchObject({ ...failed('api_error'), data: text(INLINE), truncated: true });
    expect(result.byteSize).toBeUndefined();
  });

  test('with a short error body that breaks off says so, and shows no part of a credential', async () => {
    rig.host.handler = (_request, response) =>
      void response.writeHead(400).write(text(2000) + TOKEN.slice(0, -1), () => response.socket!.end());
    const { data, ...result } = await read();
    expect(result).toMatchObject({ outcome: 'rejected', truncated: true });
    expect([data.length > 1000, text(2000).startsWith(data)]).toEqual([true, true]);
  });
});

describe('a run that is stopped in mid-download', () => {
  async function stopDuring(args: object) {
    const responses: ServerResponse[] = [];
    rig.host.handler = holding(100 * KIB, responses);
    const reply = runner.call('call_api', args);
    await eventually(() => temporaryFiles(rig).length > 0);
    const closed = once(responses[0], 'close');
    await rig.admin('POST', `/admin/v1/runs/${runner.runId}/stop`);
    return { reply, response: responses[0], closed };
  }

  test.each([
    ['is silent', () => {}],
    // Were it not stopped at the next MiB, this would end as too large.
    ['goes on', (response: ServerResponse) => response.write(text(2 * LIMIT))],
    ['ends at once', (response: ServerResponse) => response.end()],
  ])('gets nothing when the host %s', async (_name, next) => {
    const objects = localObjects(rig);
    const { reply, response, closed } = await stopDuring(READ);
    next(response);
    expect(await reply).toMatchObject({
      status: 403,
      body: { code: 'run_not_active', outcome: 'read_failed' },
    });
    await closed;
    expect(await books()).toEqual(FAILED_CAPTURE);
    expect(localObjects(rig)).toEqual(objects);
  });

  test('is told that its write is unknown', async () => {
    const { reply, response } = await stopDuring(WRITE);
    response.end();
    expect((await reply).body.result).toMatchObject(failed('run_not_active', 'unknown'));
    expect(await listed(rig, 'assets', runner)).toEqual([]);
  });
});

test('a runner that hangs up stops its download', async () => {
  const responses: ServerResponse[] = [];
  rig.host.handler = holding(100 * KIB, responses);
  const hangUp = new AbortController();
  const reply = fetch(`${rig.url}/runner/v1/tools/call_api`, {
    method: 'POST',
    headers: { authorization: `Bearer ${runner.token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ arguments: READ }),
    signal: hangUp.signal,
  });
  await eventually(() => temporaryFiles(rig).length > 0);
  hangUp.abort();
  await Promise.all([reply.catch(() => {}), once(responses[0], 'close')]);
  await eventually(async () => (await books()).reserved === 0);
});

describe('save_api_response', () => {
  test.each(['[]', '\uFEFF { "id" : 9007199254740993 }\r\n', '{broken'])(
    'stores %j exactly',
    async (body) => {
      rig.serve(body, {
        type: 'application/json',
        headers: { link: `<${rig.host.url}/data?page=2>; rel="next"` },
      });
      for (const { artifact, pagination } of [await save(), await read({ saveResponse: true })]) {
        expect((await download(runner, artifact.artifactId)).bytes.toString()).toBe(body);
        expect(JSON.stringify(pagination)).toContain('"page":"2"');
      }
      const charged = 2 * Buffer.byteLength(body);
      expect(await books()).toEqual({ stored: charged, reserved: 0, run: charged });
    },
  );

  test.each([...FRAMINGS])('stores nothing of an empty %s body', async (framing) => {
    rig.serve('', { framing, type: 'image/png' });
    expect(await save()).toMatchObject({ ok: true, empty: true, byteSize: 0, data: null });
    expect(await listed(rig, 'assets', runner)).toEqual([]);
    expect(await listed(rig, 'reservations', runner)).toEqual([]);
  });

  test.each([10, MIB])('stores nothing of a 206 with %d bytes', async (byteSize) => {
    rig.serve(text(byteSize), { status: 206 });
    expect(await save()).toMatchObject({ ...failed('api_response_partial'), byteSize });
    expect(await books()).toEqual(EMPTY_BOOKS);
  });

  test.each([
    ['save_api_response', { operationId: WRITE.operationId }, 400, 'read_option_on_write'],
    ['save_api_response', SENSITIVE, 422, 'sensitive_response'],
    ['call_api', { ...SENSITIVE, saveResponse: true }, 422, 'sensitive_response'],
    ['call_api', { ...READ, saveResponse: true, responseText: {} }, 400, 'invalid_arguments'],
  ])('refuses %s %j before sending', async (tool, args, status, code) => {
    expect(await runner.call(tool, args)).toMatchObject({ status, body: { code } });
    expect(rig.host.requests).toEqual([]);
  });
});

describe('secrets', () => {
  function dataFolderHolds(secret: string) {
    const paths = readdirSync(rig.dataDir, { recursive: true }).map((name) =>
      join(rig.dataDir, String(name)),
    );
    return paths.some((path) => statSync(path).isFile() && readFileSync(path).includes(secret));
  }

  test.each([
    ['plain', Buffer.from(TOKEN), 'text/plain'],
    ['in base64', Buffer.from(btoa(`Bearer ${TOKEN}`)), 'application/octet-stream'],
    ['percent-encoded', Buffer.from(encodeURIComponent(TOKEN)), 'text/plain'],
    ['in UTF-16', Buffer.from(TOKEN, 'utf16le'), 'text/plain; charset=utf-16le'],
  ])(
    "a capture with the host's credential, %s and split between chunks, is dropped",
    async (_name, form, type) => {
      const objects = localObjects(rig);
      rig.host.handler = async (_request, response) => {
        response.writeHead(200, { 'content-type': type }).write(text(100 * KIB));
        response.write(form.subarray(0, 17));
        await eventually(() => temporaryFiles(rig).length > 0);
        response.end(form.subarray(17));
      };
      expect(await read()).toMatchObject({ ...failed('api_response_contains_credential'), data: null });
      expect(await books()).toEqual(FAILED_CAPTURE);
      expect(localObjects(rig)).toEqual(objects);
    },
  );

  test('a small response with the credential is masked inline and in a window, and never saved', async () => {
    rig.serve(`key=${TOKEN};`);
    expect((await read()).data).toBe('key=[redacted];');
    expect((await read({ responseText: { offsetBytes: 5, limitBytes: 8 } })).data).toBe('redacted');
    expect(await save()).toMatchObject(failed('api_response_contains_credential'));
    expect(dataFolderHolds(TOKEN)).toBe(false);
  });

  test('a credential at the cut of an error body is masked first', async () => {
    rig.serve(text(INLINE - 14) + TOKEN + text(MIB), { status: 401 });
    expect((await read()).data.slice(-15)).toBe('x[redacted]xxxx');
  });

  test('a sensitive response of 10 MiB never reaches a file or the database', async () => {
    const secret = randomBytes(16).toString('hex');
    const spooled = jest.spyOn(rig.app.get(Spool), 'write');
    rig.serve(secret.padStart(10 * MIB));
    expect((await read(SENSITIVE)).data.trim()).toBe(secret);
    expect((await read({ ...SENSITIVE, responseText: { offsetBytes: 10 * MIB - 32 } })).data).toBe(secret);
    rig.serve(secret, { type: 'application/x-pkcs12' });
    expect(await read(SENSITIVE)).toMatchObject({ data: btoa(secret), encoding: 'base64' });

    expect(spooled).not.toHaveBeenCalled();
    expect(dataFolderHolds(secret)).toBe(false);
    expect(await dumpDatabase(rig.databaseUrl)).not.toContain(secret);
    // The same bytes from an ordinary operation do land there.
    await read();
    expect(dataFolderHolds(secret)).toBe(true);
  });
});
