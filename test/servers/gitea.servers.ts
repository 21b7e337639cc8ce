import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256Of } from '../artifact-install/installs.js';
import { gitea } from './gitea.js';
import { type Agent, startAgent } from './mcp.js';

const REPOSITORY = '/repos/{owner}/{repo}';

const server = gitea();
let agent: Agent;
let repository: { owner: string; repo: string };
let path: string;

beforeAll(async () => {
  [agent, repository] = await Promise.all([
    startAgent({ hosts: [{ ...server.settings, followRedirects: ['self'] }] }, server.env),
    server.createRepository(),
  ]);
  path = `/repos/${repository.owner}/${repository.repo}`;
});
afterAll(() => agent.close());

const call = (method: string, rest: string, pathParams: object = {}, more: object = {}) =>
  agent.use('call_api', {
    operationId: `${method} ${REPOSITORY}${rest}`,
    pathParams: { ...repository, ...pathParams },
    ...more,
  });

async function commit(name: string, bytes: Buffer, branch: string) {
  writeFileSync(join(agent.workspace, name), bytes);
  const files = [{ path: name, field: 'content', encoding: 'base64' }];
  const body = { branch: 'main', new_branch: branch, message: `Add ${name}` };
  return call('POST', '/contents/{filepath}', { filepath: name }, { body, files });
}

async function hashAt(url: string) {
  const response = await fetch(url, { headers: { authorization: `Bearer ${server.token}` } });
  return sha256Of(Buffer.from(await response.arrayBuffer()));
}

it('commits a workspace file to the branch that the body names', async () => {
  const bytes = randomBytes(50_000);
  expect(await commit('logo.bin', bytes, 'logo')).toMatchObject({ ok: true, status: 201 });
  expect(await hashAt(`${server.settings.baseUrl}${path}/raw/logo.bin?ref=logo`)).toBe(sha256Of(bytes));
  expect((await server.api('GET', `${path}/contents/logo.bin?ref=main`)).status).toBe(404);
});

it('uploads a release asset of 30 MB', async () => {
  const bytes = randomBytes(30_000_000);
  writeFileSync(join(agent.workspace, 'release.zip'), bytes);
  const release = await call('POST', '/releases', {}, { body: { tag_name: 'v1' } });
  const more = { query: { name: 'release.zip' }, files: [{ path: 'release.zip' }] };
  const asset = await call('POST', '/releases/{id}/assets', { id: release.data.id }, more);
  expect(asset).toMatchObject({ ok: true, data: { size: bytes.length } });
  expect(await hashAt(asset.data.browser_download_url)).toBe(sha256Of(bytes));
});

it('commits a file of 15 MB, and installs the archive that holds it', async () => {
  expect(await commit('data.bin', randomBytes(15_000_000), 'data')).toMatchObject({ ok: true });
  const { artifactId, byteSize, sha256 } = (
    await call('GET', '/archive/{archive}', { archive: 'data.tar.gz' })
  ).artifact;
  const installed = await agent.use('download_artifact', {
    artifactId,
    byteSize,
    sha256,
    destination: 'data.tar.gz',
  });
  expect(installed.ok).toBe(true);
  const unpacked = execFileSync('tar', ['-xzOf', 'data.tar.gz', `${repository.repo}/data.bin`], {
    cwd: agent.workspace,
    maxBuffer: Infinity,
  });
  expect(sha256Of(unpacked)).toBe(sha256Of(readFileSync(join(agent.workspace, 'data.bin'))));
});

it('follows a renamed repository on a read, and not on a write', async () => {
  const renamed = await server.createRepository();
  const name = `${renamed.repo}-new`;
  await server.api('PATCH', `/repos/${renamed.owner}/${renamed.repo}`, { name });
  expect(await call('GET', '', renamed)).toMatchObject({ ok: true, data: { name } });
  expect((await call('POST', '/issues', renamed, { body: { title: 'Lost' } })).error).toBe(
    'api_redirect_not_followed',
  );
  expect((await server.api('GET', `/repos/${renamed.owner}/${name}/issues`)).body).toEqual([]);
});
