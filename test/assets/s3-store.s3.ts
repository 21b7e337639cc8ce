import { randomBytes, randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { DEFAULT_LIMITS, MIB, type Settings } from '../../config/index.js';
import { S3Store } from '../../src/assets/stores/s3-store.js';
import { startHost } from '../support/host.js';
import { type Minio, startMinio } from '../support/minio.js';
import { storeContract, withSpooledFile } from './store-contract.js';

let minio: Minio;
let store: S3Store;

const storeFor = (storage: object, limits = {}) =>
  new S3Store({ storage, limits: { ...DEFAULT_LIMITS, ...limits } } as Settings);
const locate = (key: string) => ({ Bucket: minio.storage.bucket, Key: `assets/${key}` });
const traces = async () => Object.values(await minio.contents()).flat();

beforeAll(async () => {
  minio = await startMinio();
  store = storeFor(minio.storage);
});

afterAll(async () => {
  await store?.onApplicationShutdown();
  await minio?.close();
});

storeContract(() => store, traces);

test('uploads a large object in parts, under the prefix', async () => {
  const key = randomUUID();
  await withSpooledFile(randomBytes(11 * MIB), (file) => store.put(key, file, new AbortController().signal));
  expect((await minio.client.headObject(locate(key))).ETag).toMatch(/-3"$/);
});

test('aborts its multipart upload when it is stopped midway', async () => {
  const key = randomUUID();
  const stop = new AbortController();
  const outcome = withSpooledFile(Buffer.alloc(200 * MIB), (file) => store.put(key, file, stop.signal)).then(
    () => 'stored',
    () => 'rejected',
  );
  while (!(await minio.contents()).uploads.includes(locate(key).Key)) await setTimeout(5);
  stop.abort();
  expect(await outcome).toBe('rejected');
  expect(await traces()).not.toContain(locate(key).Key);
});

test('removes the parts that a dead process left, and no others', async () => {
  const [dead, other] = [locate(randomUUID()), locate(randomUUID())];
  for (const location of [dead, other]) {
    const { UploadId } = await minio.client.createMultipartUpload(location);
    await minio.client.uploadPart({ ...location, UploadId, PartNumber: 1, Body: randomBytes(1024) });
  }
  await store.remove(dead.Key.slice('assets/'.length));
  expect((await minio.contents()).uploads).toEqual([other.Key]);
});

test('serves a read while many slow downloads hold their connections', async () => {
  const key = randomUUID();
  await withSpooledFile(randomBytes(MIB), (file) => store.put(key, file, new AbortController().signal));
  const unread = await Promise.all(Array.from({ length: 60 }, () => store.get(key, { start: 0, end: MIB })));
  expect(await buffer((await store.get(key, { start: 0, end: 4 })).body)).toHaveLength(4);
  for (const { body } of unread) body.on('error', () => {}).destroy();
});

describe('a download whose reader pauses for longer than the stall limit', () => {
  const STALL_MS = 1000;
  const bytes = randomBytes(24 * MIB);
  let impatient: S3Store;
  let key: string;

  beforeAll(() => (impatient = storeFor(minio.storage, { stallMs: STALL_MS })));
  beforeEach(() => {
    key = randomUUID();
    return withSpooledFile(bytes, (file) => store.put(key, file, new AbortController().signal));
  });
  afterAll(() => impatient.onApplicationShutdown());

  test('gets every byte once, whether it pauses before the first or midway', async () => {
    const { body } = await impatient.get(key, { start: 7, end: bytes.length - 7 });
    const chunks: Buffer[] = [];
    await setTimeout(2 * STALL_MS);
    for await (const chunk of body) if (chunks.push(chunk) === 3) await setTimeout(2 * STALL_MS);
    expect(Buffer.concat(chunks).equals(bytes.subarray(7, -7))).toBe(true);
  });

  test('fails if the object has changed meanwhile', async () => {
    const { body } = await impatient.get(key, { start: 0, end: bytes.length });
    await minio.client.putObject({ ...locate(key), Body: 'other' });
    await setTimeout(2 * STALL_MS);
    await expect(buffer(body)).rejects.toThrow('other bytes');
  });
});

test('gives up on a store that stalls again when it is asked for the rest', async () => {
  const host = await startHost([], ({ headers }, response) => {
    const isFirst = headers.range === 'bytes=0-9';
    response.writeHead(206, { 'content-range': isFirst ? 'bytes 0-9/10' : 'bytes 4-9/10' }).flushHeaders();
    if (isFirst) response.write('four');
  });
  const stalling = storeFor({ ...minio.storage, endpoint: host.url }, { stallMs: 1000 });
  const { body } = await stalling.get(randomUUID(), { start: 0, end: 10 });
  await expect(buffer(body)).rejects.toMatchObject({ name: 'TimeoutError' });
  expect(host.requests.map(({ headers }) => headers.range)).toEqual(['bytes=0-9', 'bytes=4-9']);
  await Promise.all([stalling.onApplicationShutdown(), host.close()]);
});

test('does not take a missing bucket for proof that an object is gone', async () => {
  const misplaced = storeFor({ ...minio.storage, bucket: 'no-such-bucket' });
  await expect(misplaced.remove(randomUUID())).rejects.toMatchObject({ name: 'NoSuchBucket' });
  await misplaced.onApplicationShutdown();
});
