// Needs Linux, and curl, openssl and minio on PATH. The host runs in this process, Hatchway in its own.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { GIB, KIB, MIB } from '../../config/index.js';
import { S3_ENV, startMinio } from '../support/minio.js';
import {
  type HatchwayProcess,
  type Options,
  type Runner,
  spawnHatchway,
  startHost,
  temporaryFolder,
  type TestHost,
} from '../support/index.js';
import { type Figure, median } from './figure.js';
import { timed, watchMemory } from './measure.js';

const ROUNDS = 3;
const PAGES = 100;
const ROWS_IN_BLOCK = 5000;
const BLOCK = Buffer.from(Array.from({ length: ROWS_IN_BLOCK }, (_, n) => `${row(n)},`).join(''));

function row(n: number): string {
  const status = n % 1000 === 0 ? 'blocked' : 'open';
  const notes = 'Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor';
  return `{"id":${9007199254740993n + BigInt(2 * n)},"title":"Task ${n}","status":"${status}","owner":{"name":"user${n % 97}"},"notes":"${notes}"}`;
}

/** A JSON array of exactly `byteSize` bytes. */
function* exportOf(byteSize: number): Generator<Buffer | string> {
  const blocks = Math.floor((byteSize - 4) / BLOCK.length);
  yield '[';
  for (let block = 0; block < blocks; block++) yield BLOCK;
  yield '{}]'.padStart(byteSize - 1 - blocks * BLOCK.length);
}

export default async function captureBench(): Promise<Figure[]> {
  const host = await startHost(['GET /export/{byteSize}'], async ({ url }, response) => {
    const byteSize = Number(url.split('/').at(-1));
    response.writeHead(200, { 'content-type': 'application/json', 'content-length': byteSize });
    await pipeline(Readable.from(exportOf(byteSize)), response);
  });
  try {
    return [
      ...(await withHatchway(host, {}, (hatchway) => measureLocal(hatchway, host))),
      ...(await withHatchway(host, {}, measureQuery)),
      ...(await measureS3(host)),
    ];
  } finally {
    await host.close();
  }
}

/** With a credential, so that every captured byte is also searched for it. */
async function withHatchway(
  host: TestHost,
  options: Options,
  measure: (hatchway: HatchwayProcess) => Promise<Figure[]>,
) {
  const hatchway = await spawnHatchway({
    ...options,
    hosts: [{ ...host.settings, auth: { type: 'bearer', tokenEnv: 'TOKEN' } }],
    env: { ...options.env, TOKEN: randomBytes(20).toString('hex') },
    limits: { requestsPerMinute: 1e9 },
  });
  try {
    await capture(hatchway, 100 * KIB);
    return await measure(hatchway);
  } finally {
    await hatchway.close();
  }
}

async function measureLocal(hatchway: HatchwayProcess, host: TestHost): Promise<Figure[]> {
  const growth = watchMemory(hatchway);
  const seconds = { shell: [] as number[], large: [] as number[], small: [] as number[] };
  let pages: Figure[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const shell = await shellPipeline(`${host.url}/export/${GIB}`);
    const large = await capture(hatchway, GIB);
    assert(shell.output.includes(large.artifact.sha256));
    if (round === ROUNDS - 1) pages = await measurePages(large.runner, large.artifact.artifactId, 'local');
    await hatchway.admin('DELETE', `/admin/v1/assets/${large.artifact.artifactId}`);
    seconds.shell.push(shell.seconds);
    seconds.large.push(large.seconds);
    seconds.small.push((await capture(hatchway, 100 * MIB)).seconds);
  }
  const [shell, large, small] = [median(seconds.shell), median(seconds.large), median(seconds.small)];
  return [
    { name: '1 GiB through curl | tee | openssl sha256, then sync', value: shell, unit: 's' },
    { name: '1 GiB captured to the local store', value: large, unit: 's' },
    { name: 'capture / shell pipeline', value: large / shell, unit: 'x', atMost: 1.5 },
    {
      name: 'time per byte, 1 GiB / 100 MiB',
      value: large / GIB / (small / (100 * MIB)),
      unit: 'x',
      atMost: 1.5,
    },
    { name: 'peak resident memory added, local store', value: growth(), unit: 'MiB', atMost: 64 },
    ...pages,
  ];
}

async function measureS3(host: TestHost): Promise<Figure[]> {
  const minio = await startMinio();
  return withHatchway(host, { storage: minio.storage, env: S3_ENV }, async (hatchway) => {
    const growth = watchMemory(hatchway);
    const { seconds, runner, artifact } = await capture(hatchway, GIB);
    return [
      { name: '1 GiB captured to MinIO', value: seconds, unit: 's' },
      { name: 'peak resident memory added, S3 store', value: growth(), unit: 'MiB', atMost: 128 },
      ...(await measurePages(runner, artifact.artifactId, 'S3')),
    ];
  }).finally(minio.close);
}

async function measurePages(runner: Runner, assetId: string, store: string): Promise<Figure[]> {
  const page = async (offsetBytes: number) => {
    const args = {
      operationId: 'GET /api/assets/{assetId}/content',
      pathParams: { assetId },
      responseText: { offsetBytes },
    };
    const { seconds, result } = await timed(() => runner.result('call_api', args));
    assert.equal(result.data.length, 24 * KIB);
    return seconds;
  };
  const [first, last] = [[], []] as [number[], number[]];
  for (let turn = 0; turn < PAGES; turn++) {
    first.push(await page(0));
    last.push(await page(GIB - 24 * KIB));
  }
  return [
    {
      name: `last page / first page of 1 GiB, ${store} store`,
      value: median(last) / median(first),
      unit: 'x',
      atMost: 2,
    },
  ];
}

async function measureQuery(hatchway: HatchwayProcess): Promise<Figure[]> {
  const byteSize = 100_000_000;
  const { runner, artifact } = await capture(hatchway, byteSize);
  const smallRead = () =>
    runner.result('call_api', { operationId: 'GET /export/{byteSize}', pathParams: { byteSize: 100 } });
  await smallRead();
  const growth = watchMemory(hatchway);
  const args = {
    artifactId: artifact.artifactId,
    where: { status: 'blocked' },
    fields: ['id', 'owner.name'],
  };
  let isRunning = true;
  const query = timed(() => runner.call('query_artifact', args)).finally(() => (isRunning = false));
  const waits: number[] = [];
  while (isRunning) waits.push((await timed(smallRead)).seconds);
  const { seconds, result } = await query;
  assert(result.text.includes('{"id":9007199254740993,"owner":{"name":"user0"}}'));
  assert.equal(result.body.result.matched, (Math.floor(byteSize / BLOCK.length) * ROWS_IN_BLOCK) / 1000);
  return [
    { name: 'query_artifact on 100 MB of JSON, beside a stream of reads', value: seconds, unit: 's' },
    { name: 'peak resident memory added by that query', value: growth(), unit: 'MiB', atMost: 128 },
    { name: 'median read meanwhile', value: 1000 * median(waits), unit: 'ms' },
    {
      name: 'slowest read meanwhile / the query',
      value: Math.max(...waits) / seconds,
      unit: 'x',
      atMost: 0.2,
    },
  ];
}

async function capture(hatchway: HatchwayProcess, byteSize: number) {
  const runner = await hatchway.admit();
  const { seconds, result } = await timed(() =>
    runner.result('call_api', { operationId: 'GET /export/{byteSize}', pathParams: { byteSize } }),
  );
  assert.equal(result.artifact?.byteSize, byteSize, result.error);
  return { seconds, runner, artifact: result.artifact };
}

async function shellPipeline(url: string) {
  const file = join(temporaryFolder(), 'download');
  const script = 'curl --silent --noproxy "*" "$1" | tee "$2" | openssl sha256 && sync "$2"';
  const { seconds, result } = await timed(() => promisify(execFile)('sh', ['-c', script, 'sh', url, file]));
  rmSync(file);
  return { seconds, output: result.stdout };
}
