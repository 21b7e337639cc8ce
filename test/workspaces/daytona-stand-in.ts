import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { buffer, json, text } from 'node:stream/consumers';

export const DAYTONA_KEY = 'dtn_stand_in_key';

export type DaytonaStandIn = Awaited<ReturnType<typeof startDaytona>>;

/**
 * The three routes that the SDK uses, for a sandbox that is this machine. Like Daytona's, commands have no
 * input and one merged output, and uploads create folders, overwrite and follow symlinks.
 */
export async function startDaytona() {
  const server = createServer(async (request, response) => {
    const [status, body] = await answer(request);
    if (standIn.losesAnswers) request.socket.destroy();
    else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function answer(request: IncomingMessage): Promise<[number, object]> {
    if (request.headers.authorization !== `Bearer ${DAYTONA_KEY}`) return [401, { message: 'Invalid key' }];
    const toolboxProxyUrl = `${url}/toolbox`;
    switch (`${request.method} ${request.url}`) {
      case 'GET /api/sandbox/box':
        return [200, { id: 'box', state: standIn.state, toolboxProxyUrl }];
      case 'POST /toolbox/box/process/execute':
        return [200, await execute((await json(request)) as { command: string; timeout: number })];
      case 'POST /toolbox/box/files/bulk-upload':
        return [200, await upload(request)];
      default:
        return [404, { message: 'Not found' }];
    }
  }

  async function execute({ command, timeout }: { command: string; timeout: number }) {
    standIn.commands.push({ command, timeout });
    const child = spawn('sh', ['-c', `exec 2>&1; ${command}`], {
      env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const [result, [exitCode]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    return { exitCode, result };
  }

  async function upload(request: IncomingMessage) {
    const headers = { 'content-type': request.headers['content-type']! };
    const form = await new Response(new Uint8Array(await buffer(request)), { headers }).formData();
    const path = form.get('files[0].path') as string;
    standIn.uploads.push(path);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, Buffer.from(await (form.get('files[0].file') as Blob).arrayBuffer()));
    return {};
  }

  const standIn = {
    commands: [] as { command: string; timeout: number }[],
    uploads: [] as string[],
    state: 'started',
    losesAnswers: false,
    bind: (root: string, fields: object = {}) => ({
      type: 'daytona',
      root,
      sandboxId: 'box',
      apiKey: DAYTONA_KEY,
      apiUrl: `${url}/api`,
      ...fields,
    }),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return standIn;
}
