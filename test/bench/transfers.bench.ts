// Needs Linux, sshd and python3. Each transfer gets a Hatchway process of its own, so that none inherits another's heap.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { GIB, MIB } from '../../config/index.js';
import { createDatabase, type Runner, spawnHatchway, startHost, temporaryFolder } from '../support/index.js';
import { startSshd } from '../workspaces/sshd.js';
import type { Figure } from './figure.js';
import { timed, watchMemory } from './measure.js';

const BLOCK = randomBytes(MIB);

async function sha256Of(chunks: AsyncIterable<Buffer>): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

export default async function transfersBench(): Promise<Figure[]> {
  // The usual test host would hold a request's body in memory, so it only lends its document.
  const described = await startHost(['GET /archive', 'PUT /archive']);
  const server = createServer(async (request, response) => {
    if (request.method === 'PUT')
      return response.setHeader('content-type', 'text/plain').end(await sha256Of(request));
    response.writeHead(200, { 'content-type': 'application/zip', 'content-length': GIB });
    return pipeline(Array(GIB / MIB).fill(BLOCK), response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const sshd = await startSshd();
  const root = temporaryFolder();
  const options = {
    hosts: [{ ...described.settings, baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }],
    workspaces: { localRoots: [root] },
    limits: { uploadBytes: GIB, installBytes: GIB },
    databaseUrl: await createDatabase(),
    dataDir: temporaryFolder(),
  };
  const upload = async (runner: Runner, path: string): Promise<string> =>
    (
      await runner.result('call_api', {
        operationId: 'PUT /archive',
        contentType: 'application/zip',
        files: [{ path }],
      })
    ).data;

  async function measure<Result>(workspace: object, work: (runner: Runner) => Promise<Result>) {
    const hatchway = await spawnHatchway(options);
    try {
      const runner = await hatchway.admit({ workspace });
      // A small file first, so that the code that is loaded on first use is not counted.
      await upload(runner, 'small');
      const growth = watchMemory(hatchway);
      return { ...(await timed(() => work(runner))), mebibytes: growth() };
    } finally {
      await hatchway.close();
    }
  }

  try {
    writeFileSync(join(root, 'small'), 'small');
    const workspaces = { local: { type: 'local', root }, SSH: sshd.bind(root) };
    const captured = await measure(workspaces.local, (runner) =>
      runner.result('call_api', { operationId: 'GET /archive' }),
    );
    const { artifactId, byteSize, sha256 } = captured.result.artifact;
    const figures: Figure[] = [];
    for (const [type, workspace] of Object.entries(workspaces)) {
      const args = { artifactId, byteSize, sha256, destination: 'archive' };
      const install = await measure(workspace, (runner) => runner.result('download_artifact', args));
      assert.equal(await sha256Of(createReadStream(join(root, 'archive'))), sha256);
      const uploaded = await measure(workspace, (runner) => upload(runner, 'archive'));
      assert.equal(uploaded.result, sha256);
      rmSync(join(root, 'archive'));
      for (const [name, { seconds, mebibytes }] of Object.entries({ install, upload: uploaded })) {
        figures.push(
          {
            name: `1 GiB ${name}, ${type}: time / that of its capture`,
            value: seconds / captured.seconds,
            unit: 'x',
          },
          {
            name: `1 GiB ${name}, ${type}: peak resident memory added`,
            value: mebibytes,
            unit: 'MiB',
            atMost: 64,
          },
        );
      }
    }
    return figures;
  } finally {
    server.close().closeAllConnections();
    await Promise.all([described.close(), sshd.close()]);
  }
}
