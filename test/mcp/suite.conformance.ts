import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { installProgram } from '../support/cached-package.js';
import { temporaryFolder } from '../support/index.js';
import { useService } from '../support/service.js';
import { DOES_NOT_APPLY } from './inapplicable-checks.js';

const TIMEOUT_MS = 10 * 60_000;

const service = useService();
let suite: Awaited<ReturnType<typeof installProgram>>;
let proxy: Server;

/** The suite sends no token, so a proxy adds the run's. It passes `Host` and `Origin` on as they came. */
beforeAll(async () => {
  suite = await installProgram('@modelcontextprotocol/conformance', '0.2.0-alpha.12');
  const { url, token } = await service.hatchway.admit();
  proxy = createServer((incoming, response) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const outgoing = request(url + incoming.url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(outgoing.on('error', () => response.destroy()));
    response.on('close', () => outgoing.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
}, TIMEOUT_MS);
afterAll(() => proxy?.close().closeAllConnections());

/** Every check of every scenario that the revision lists, as `scenario:check`. */
async function checksOf(revision: string) {
  const folder = temporaryFolder();
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`;
  const args = [suite.program, 'server', '--url', url, '--requirements', revision, '--output-dir', folder];
  // Its exit code counts the checks that do not apply, so the checks themselves are judged below.
  await new Promise((resolve) => execFile(suite.node, args, { maxBuffer: 1e8 }, resolve));
  return readdirSync(folder).flatMap((name) => {
    const scenario = /^server-(.+)-\d{4}-\d\d-\d\dT/.exec(name)![1];
    const checks = JSON.parse(readFileSync(join(folder, name, 'checks.json'), 'utf8'));
    return checks.map(({ id, status, errorMessage }) => ({
      name: `${scenario}:${id}`,
      status,
      errorMessage,
    }));
  });
}

test.each(['2025-11-25', '2026-07-28'])(
  'revision %s: every check passes, but for those that are named as not applying',
  async (revision) => {
    const checks = await checksOf(revision);
    const failed = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
    const excused = DOES_NOT_APPLY.flatMap(({ checks: names }) => names);
    const isExcused = ({ name }) => excused.includes(name) || excused.includes(name.split(':')[0]);

    expect(failed.filter((check) => !isExcused(check) || check.name.endsWith(':wire-schema-valid'))).toEqual(
      [],
    );
    expect(checks.filter(({ status }) => status === 'SUCCESS').map(({ name }) => name)).toContain(
      'tools-list:tools-list',
    );
  },
  TIMEOUT_MS,
);
