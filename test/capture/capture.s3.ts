import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { GIB, MIB } from '../../config/index.js';
import { eventually, spawnHatchway } from '../support/index.js';
import { crashMatrix } from './crash-matrix.js';
import { type Minio, S3_ENV, startMinio } from '../support/minio.js';
import { ACROSS_2_GIB, expectPagesPast2GiB, expectPagesToAddUp } from './paging.js';
import {
  booksOf,
  FEW_SMALL_CAPTURES,
  download,
  listed,
  newCompany,
  pageOf,
  READ,
  reconcile,
  type Rig,
  startRig,
  temporaryFiles,
} from './rig.js';
import { sha256 } from '../assets/store-contract.js';

let minio: Minio;
let link: Awaited<ReturnType<typeof startLink>>;
let storage: object;
let rig: Rig;

/** The network between Hatchway and MinIO, on which a test can make things go wrong. */
async function startLink(target: string) {
  const state = {
    trouble: (_url: string): 'hang' | 'lose the answer' | 'forget the range' | undefined => undefined,
  };
  const server = createServer((incoming, response) => {
    const { method, headers, url } = incoming;
    const trouble = state.trouble(`${method} ${url}`);
    if (trouble === 'hang') return;
    const outgoing = request(target + url, { method, headers }, (answer) => {
      if (trouble === 'lose the answer') return answer.resume().once('end', () => response.destroy());
      if (trouble === 'forget the range') delete answer.headers['content-range'];
      answer.pipe(response.writeHead(trouble ? 200 : answer.statusCode!, answer.headers));
    });
    incoming.pipe(outgoing).on('error', () => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(state, { endpoint, close: () => server.close().closeAllConnections() });
}

const idsOf = (keys: string[]) => keys.map((key) => key.slice('assets/'.length));
const traces = async () => idsOf(Object.values(await minio.contents()).flat());

beforeAll(async () => {
  minio = await startMinio();
  link = await startLink(minio.storage.endpoint!);
  storage = { ...minio.storage, endpoint: link.endpoint };
  rig = await startRig({ storage, limits: { leaseMs: 600_000 } });
});
beforeEach(() => void (link.trouble = () => undefined));
afterAll(async () => {
  await rig?.close();
  link?.close();
  await minio?.close();
});

test('a capture of several parts is downloaded, queried and deleted', async () => {
  const runner = await newCompany(rig);
  const body = JSON.stringify([{ blob: randomBytes(6 * MIB).toString('hex') }, { id: 7 }]);
  const assetId = await rig.save(runner, body, 'application/json');
  expect(sha256((await download(runner, assetId)).bytes)).toBe(sha256(body));
  expect((await download(runner, assetId, { headers: { range: 'bytes=-9' } })).bytes.toString()).toBe(
    '{"id":7}]',
  );
  expect((await runner.result('query_artifact', { artifactId: assetId, where: { id: 7 } })).items).toEqual([
    { id: 7 },
  ]);
  await rig.admin('DELETE', `/admin/v1/assets/${assetId}`);
  expect(await traces()).not.toContain(assetId);
  expect(await booksOf(rig, runner)).toEqual({ stored: 0, reserved: 0, run: body.length });
});

test('pages add up to the stored bytes, for random Unicode text and window sizes', () =>
  expectPagesToAddUp(rig));

test('pages are read at offsets past 2 GiB', async () => {
  const [assetId, partBytes] = [randomUUID(), 128 * MIB];
  const location = { Bucket: minio.storage.bucket, Key: `assets/${assetId}` };
  const [zeros, marked] = [Buffer.alloc(partBytes), Buffer.alloc(partBytes + MIB)];
  marked.write(ACROSS_2_GIB.text, ACROSS_2_GIB.offset % partBytes);
  const { UploadId } = await minio.client.createMultipartUpload(location);
  const bodies = [...Array((2 * GIB) / partBytes - 1).fill(zeros), marked];
  const Parts = [];
  for (const [index, Body] of bodies.entries()) {
    const { ETag } = await minio.client.uploadPart({ ...location, UploadId, PartNumber: index + 1, Body });
    Parts.push({ ETag, PartNumber: index + 1 });
  }
  await minio.client.completeMultipartUpload({ ...location, UploadId, MultipartUpload: { Parts } });
  await expectPagesPast2GiB(rig, assetId, 2 * GIB + MIB);
}, 240_000);

test('a page whose range the store does not confirm is refused', async () => {
  const runner = await newCompany(rig);
  const assetId = await rig.save(runner, 'hello, world');
  link.trouble = () => 'forget the range';
  expect((await runner.result('call_api', pageOf(assetId, { limitBytes: 5 }))).error).toBe(
    'response_text_invalid_range',
  );
});

test('an upload whose answer is lost stays charged until the store can prove it gone', async () => {
  const runner = await newCompany(rig);
  link.trouble = () => 'lose the answer';
  rig.serve(Buffer.alloc(MIB));
  expect(await runner.result('call_api', READ)).toMatchObject({
    error: 'asset_store_unavailable',
    outcome: 'read_failed',
  });
  const [{ id }] = await listed(rig, 'reservations', runner);
  expect(await traces()).toContain(id);
  expect((await reconcile(rig, id, { force: true })).status).toBe(503);
  expect((await booksOf(rig, runner)).reserved).toBe(GIB);

  link.trouble = () => undefined;
  expect((await reconcile(rig, id)).status).toBe(200);
  expect(await traces()).not.toContain(id);
  expect(await booksOf(rig, runner)).toEqual({ stored: 0, reserved: 0, run: GIB });
});

test('kill -9 in mid-upload leaves parts that reconciling removes', async () => {
  const { databaseUrl, dataDir } = rig;
  const doomed = await spawnHatchway({
    hosts: [rig.host.settings],
    storage,
    databaseUrl,
    dataDir,
    env: S3_ENV,
    limits: { ...FEW_SMALL_CAPTURES, leaseMs: 3000 },
  });
  const runner = await newCompany(doomed);
  let isStuck = false;
  link.trouble = (request) => {
    isStuck ||= request.includes('partNumber=3');
    return isStuck ? 'hang' : undefined;
  };
  rig.serve(Buffer.alloc(16 * MIB));
  const call = runner.call('call_api', READ).catch(() => undefined);
  await eventually(() => isStuck).finally(() => doomed.kill());
  await call;

  link.trouble = () => undefined;
  const [{ id }] = await listed(rig, 'reservations', runner);
  expect(idsOf((await minio.contents()).uploads)).toEqual([id]);
  expect(temporaryFiles(rig)).toEqual([`${id}.part`]);
  await eventually(async () => (await reconcile(rig, id)).status === 200);
  expect(await traces()).not.toContain(id);
  expect(temporaryFiles(rig)).toEqual([]);
  expect(await booksOf(rig, runner)).toEqual({ stored: 0, reserved: 0, run: GIB });
});

describe('with the S3 store', () => crashMatrix(() => rig, traces));
