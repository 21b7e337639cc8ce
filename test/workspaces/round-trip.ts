import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { JwtService } from '@nestjs/jwt';
import { startTracker, type Tracker } from '../../examples/tracker/index.js';
import {
  createDatabase,
  type Hatchway,
  type Runner,
  startHatchway,
  startHost,
  temporaryFolder,
  type TestHost,
} from '../support/index.js';
import { scratchFolder } from './fixtures.js';
import { sha256Of } from '../artifact-install/installs.js';

const BYTE_SIZE = 388_131;
const JWT_SECRET = 'a secret shared with the tracker';
const HASH_FILE = `console.log(crypto.createHash('sha256').update(fs.readFileSync(process.argv[1])).digest('hex'))`;

/** JSON that any parsing and printing, or any change of encoding, would alter. */
function awkwardJson() {
  const item = String.raw`{"text":"Grüße 報告 🙂 é${'\u0301\u2028'} \u00e9\ud83d\ude42\/\\\"\n\u0000 $(x) '","id":9007199254740993, "n":1.0E+2}`;
  const start = `[${Array(2500).fill(item).join(',\r\n')},"`;
  return Buffer.from(`${start}${'x'.repeat(BYTE_SIZE - Buffer.byteLength(start) - 2)}"]`);
}

/** A response goes from a host into a workspace, and from there to the tracker. */
export function describeRoundTrip(bindings: Record<string, (root: string) => object>) {
  describe('388,131 bytes of JSON', () => {
    const json = awkwardJson();
    const sha256 = sha256Of(json);
    let hatchway: Hatchway, host: TestHost, tracker: Tracker;
    let roots: string;

    beforeAll(async () => {
      roots = temporaryFolder();
      host = await startHost(['GET /report'], (_request, response) =>
        response.setHeader('content-type', 'application/json').end(json),
      );
      tracker = await startTracker({ databaseUrl: await createDatabase(), jwtSecret: JWT_SECRET });
      const auth = { type: 'run-jwt', secretEnv: 'JWT_SECRET' };
      hatchway = await startHatchway({
        hosts: [host.settings, { name: 'tracker', openapi: tracker.openapiUrl, baseUrl: tracker.url, auth }],
        workspaces: { localRoots: [roots] },
        env: { JWT_SECRET },
      });
    });
    afterAll(() => Promise.all([hatchway.close(), host.close(), tracker.close()]));

    async function create(runner: Runner, operationId: string, args: object) {
      const result = await runner.result('call_api', { operationId, ...args });
      expect(result).toMatchObject({ status: 201 });
      return result.data;
    }

    async function hashAtTracker({ taskId, id }: { taskId: string; id: string }) {
      const claims = { sub: 'witness', company_id: 'acme', task_id: taskId, scope: 'standard' };
      const token = new JwtService({ secret: JWT_SECRET }).sign(claims, { expiresIn: 60 });
      const response = await fetch(`${tracker.url}/tasks/${taskId}/attachments/${id}/content`, {
        headers: { authorization: `Bearer ${token}` },
      });
      return sha256Of(Buffer.from(await response.arrayBuffer()));
    }

    test.each(Object.keys(bindings))('are saved, installed and uploaded unchanged: %s', async (type) => {
      const root = scratchFolder(roots);
      const runner = await hatchway.admit({ workspace: bindings[type](root) });
      const { artifactId, byteSize } = (
        await runner.result('save_api_response', { operationId: 'GET /report' })
      ).artifact;
      const path = 'отчёт 1.json';
      const installed = await runner.result('download_artifact', {
        artifactId,
        byteSize,
        sha256,
        destination: path,
      });
      expect(installed).toEqual({ ok: true, path, byteSize: BYTE_SIZE, sha256 });
      expect(execFileSync(process.execPath, ['-e', HASH_FILE, join(root, path)], { encoding: 'utf8' })).toBe(
        `${sha256}\n`,
      );

      const project = await create(runner, 'POST /projects', { body: { name: type } });
      const task = await create(runner, 'POST /projects/{projectId}/tasks', {
        pathParams: { projectId: project.id },
        body: { title: 'Report' },
      });
      const attachments = [];
      for (const file of [{ path }, { artifactId }]) {
        const args = { pathParams: { taskId: task.id }, files: [file] };
        attachments.push(
          await create(runner, 'POST /tasks/{taskId}/attachments', args),
          await create(runner, 'POST /tasks/{taskId}/attachments/raw', { ...args, query: { name: 'raw' } }),
        );
      }
      expect(attachments.map(({ name }) => name)).toEqual([path, 'raw', `${artifactId}.json`, 'raw']);
      expect(await Promise.all(attachments.map(hashAtTracker))).toEqual(Array(4).fill(sha256));
    });
  });
}
