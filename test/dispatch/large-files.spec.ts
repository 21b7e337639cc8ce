import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { DEFAULT_LIMITS, KIB, MIB } from '../../config/index.js';
import { HttpClient } from '../../src/hosts/index.js';
import { Workspaces } from '../../src/workspaces/index.js';
import { addAsset, afterNext, sha256Of } from '../artifact-install/installs.js';
import { ADMIN_TOKEN, eventually, type Runner, temporaryFolder } from '../support/index.js';
import { holdAnswers, refusal, useService } from '../support/service.js';
import { scratchFolder } from '../workspaces/fixtures.js';

// No multiple of three or of a chunk, and with characters that straddle the chunks.
const TEXT = `\ufeff${'"ü報🙂\\\n'.repeat(200_000)}!!`;
const BYTES = Buffer.from(TEXT);
const takes = (type: string) => ({ post: { requestBody: { content: { [type]: {} } }, responses: {} } });
const PATHS = {
  '/raw': takes('application/octet-stream'),
  '/form': takes('multipart/form-data'),
  '/json': takes('application/json'),
};
const RAW = { operationId: 'POST /raw', files: [{ path: 'large' }] };

const roots = temporaryFolder();
const limits = { requestBytes: 64 * KIB, uploadBytes: 12 * MIB, installBytes: BYTES.length };
const service = useService(() => ({ workspaces: { localRoots: [roots] }, limits }), PATHS);
let root: string, runner: Runner, artifact: Awaited<ReturnType<typeof addAsset>>;

beforeAll(async () => (artifact = await addAsset(service.hatchway, BYTES)));
beforeEach(async () => {
  root = scratchFolder(roots);
  fs.writeFileSync(join(root, 'large'), BYTES);
  runner = await service.hatchway.admit({ workspace: { type: 'local', root } });
});
afterEach(async () => {
  expect(await service.hatchway.sql('SELECT id FROM runner_api_response_reservations')).toEqual([]);
  expect(fs.readdirSync(join(service.hatchway.dataDir, 'spool'))).toEqual(['machine-id']);
});

describe('a large upload', () => {
  it('goes as the whole body, with its length, exactly as it was when it was hashed', async () => {
    afterNext(Workspaces.prototype, 'readInto', () => fs.writeFileSync(join(root, 'large'), 'changed'));
    expect((await runner.result('call_api', RAW)).ok).toBe(true);
    expect(fs.readFileSync(join(root, 'large'), 'utf8')).toBe('changed');
    const [{ headers, body }] = service.host.requests;
    expect([headers['content-length'], sha256Of(body)]).toEqual([`${BYTES.length}`, artifact.sha256]);
  });

  it('goes as multipart, from the workspace and from an artifact', async () => {
    fs.writeFileSync(join(root, 'empty'), '');
    const files = [{ path: 'empty' }, { artifactId: artifact.artifactId }, { path: 'large' }];
    await runner.result('call_api', { operationId: 'POST /form', body: { title: 'One' }, files });
    const [{ headers, body }] = service.host.requests;
    const form = await new Response(body, {
      headers: { 'content-type': headers['content-type']! },
    }).formData();
    const parts = await Promise.all(form.getAll('file').map((file) => (file as File).arrayBuffer()));
    expect([form.get('title'), ...parts.map((part) => sha256Of(Buffer.from(part)))]).toEqual([
      'One',
      sha256Of(''),
      artifact.sha256,
      artifact.sha256,
    ]);
  });

  it('goes into a JSON body as base64 or as text, and is refused as text if it is none', async () => {
    const files = [
      { path: 'large', field: 'files.0', encoding: 'base64' },
      { path: 'large', field: 'a', encoding: 'text' },
    ];
    const args = { operationId: 'POST /json', body: { a: null, title: 'One' }, files };
    await runner.result('call_api', args);
    const expected = JSON.stringify({ a: TEXT, title: 'One', files: [BYTES.toString('base64')] });
    expect(sha256Of(service.host.requests[0].body)).toBe(sha256Of(expected));
    fs.truncateSync(join(root, 'large'), BYTES.length - 5);
    expect(refusal(await runner.call('call_api', args))).toBe('400 invalid_arguments');
  });

  it('is blocked after an unknown outcome, unless the file has changed', async () => {
    service.host.handler = (_request, response) => response.destroy();
    expect((await runner.result('call_api', RAW)).outcome).toBe('unknown');
    expect(refusal(await runner.call('call_api', RAW))).toBe('409 inspection_required');
    fs.appendFileSync(join(root, 'large'), '.');
    await runner.result('call_api', RAW);
    expect(service.host.requests).toHaveLength(2);
  });

  it('is refused past the limit, by the name of the setting', async () => {
    fs.truncateSync(join(root, 'large'), limits.uploadBytes + 1);
    const reply = await runner.call('call_api', RAW);
    expect([refusal(reply), service.host.requests.length]).toEqual(['413 request_too_large', 0]);
    expect(reply.body.detail).toContain('limits.uploadBytes');
  });

  it('is not sent once its run has stopped', async () => {
    const stop = () => service.hatchway.admin('POST', `/admin/v1/runs/${runner.runId}/stop`);
    afterNext(Workspaces.prototype, 'readInto', stop);
    expect([refusal(await runner.call('call_api', RAW)), service.host.requests.length]).toEqual([
      '403 run_not_active',
      0,
    ]);
  });

  it("takes one of the company's two capture slots, as a large install does, and a small file none", async () => {
    const { release } = holdAnswers(service.host);
    const uploads = [1, 2].map((copy) => runner.result('call_api', { ...RAW, query: { copy } }));
    await eventually(() => service.host.requests.length === 2);
    const other = await service.hatchway.admit({ workspace: { type: 'local', root } });
    const install = (asset: object) => other.call('download_artifact', { ...asset, destination: 'to' });
    expect([refusal(await other.call('call_api', RAW)), refusal(await install(artifact))]).toEqual(
      Array(2).fill('409 api_response_capture_busy'),
    );
    expect((await install(await addAsset(service.hatchway, 'small'))).status).toBe(200);
    release();
    expect(await Promise.all(uploads)).toMatchObject([{ ok: true }, { ok: true }]);
  });
});

describe('a large install', () => {
  it('arrives whole', async () => {
    expect((await runner.result('download_artifact', { ...artifact, destination: 'to' })).ok).toBe(true);
    expect(sha256Of(fs.readFileSync(join(root, 'to')))).toBe(artifact.sha256);
  });

  it('is refused past the limit, and a binary file is not told to be paged', async () => {
    const response = await fetch(`${service.hatchway.url}/admin/v1/companies/acme/assets`, {
      method: 'POST',
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/zip' },
      body: randomBytes(BYTES.length + 1),
    });
    const { artifactId, byteSize, sha256 } = await response.json();
    const reply = await runner.call('download_artifact', { artifactId, byteSize, sha256, destination: 'to' });
    expect(refusal(reply)).toBe('413 artifact_too_large');
    expect(reply.body.detail).toContain('limits.installBytes');
    expect(reply.body.detail).not.toContain('responseText');
  });
});

describe('a streamed body', () => {
  const PIECES = 400;
  const piece = Buffer.alloc(64 * KIB);
  const body = (failAt = -1) => ({
    length: PIECES * piece.length,
    async *chunks() {
      for (let at = 0; at < PIECES; at++) {
        if (at === failAt) throw new Error('The disk failed');
        yield piece;
      }
    },
  });

  /** Sends to a host that answers 200 as soon as it has the headers, or only at the end. */
  async function send(request: object, answersEarly = false) {
    let [received, isWhole, ended] = [0, false, Promise.resolve<unknown>(undefined)];
    const server = createServer((incoming, response) => {
      ended = new Promise((resolve) => incoming.on('end', resolve).socket.on('close', resolve));
      incoming.on('data', (chunk) => (received += chunk.length)).on('error', () => {});
      incoming.on('end', () => ((isWhole = true), response.end()));
      if (answersEarly) response.end('early');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const client = new HttpClient({ limits: DEFAULT_LIMITS });
    const outcome = await client
      .send({ method: 'PUT', url, headers: {}, body: body(), ...request })
      .then((response) => text(response.body))
      .catch(({ mayHaveBeenSent }) => (mayHaveBeenSent ? 'unknown' : 'not_sent'));
    await ended;
    server.close().closeAllConnections();
    return { outcome, isWhole, isBegun: received > 0 };
  }

  it('stops at the piece before which its lease may have lapsed', async () => {
    let asked = 0;
    expect(await send({ mayLeave: () => ++asked < PIECES })).toEqual({
      outcome: 'unknown',
      isWhole: false,
      isBegun: true,
    });
    expect(await send({ mayLeave: () => false })).toEqual({
      outcome: 'not_sent',
      isWhole: false,
      isBegun: false,
    });
  });

  it('is not_sent if its source fails before the first byte, and never completed if it fails later', async () => {
    expect(await send({ body: body(0) })).toMatchObject({ outcome: 'not_sent', isBegun: false });
    expect(await send({ body: body(PIECES - 1) }, true)).toMatchObject({
      outcome: 'unknown',
      isWhole: false,
    });
  });

  it('still arrives whole at a host that answers early', async () => {
    expect(await send({}, true)).toMatchObject({ outcome: 'early', isWhole: true });
  });
});
