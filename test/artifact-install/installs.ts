import { createHash, randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { adminOf, ADMIN_TOKEN, type Runner } from '../support/index.js';

type Service = ReturnType<typeof adminOf>;

export const sha256Of = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

/** Hands a file to a company, and gives what `download_artifact` needs to know of it. */
export async function addAsset({ url }: Service, content: string | Buffer, companyId = 'acme') {
  const response = await fetch(`${url}/admin/v1/companies/${companyId}/assets?fileName=notes.txt`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'text/plain' },
    body: content as string,
  });
  const { artifactId, byteSize, sha256 } = await response.json();
  return { artifactId, byteSize, sha256 };
}

export async function auditOf({ admin }: Service, { runId }: Runner, action: string) {
  return (await admin('GET', `/admin/v1/audit?runId=${runId}&action=${action}`)).body.items.reverse();
}

export async function toolsOf(runner: Runner) {
  return (await runner.request('GET', '/runner/v1/tools')).body.tools;
}

/** The names in a folder, without the staging files that an interruption may leave. */
export function publishedIn(root: string) {
  return readdirSync(root).filter((name) => !/^\.hatchway-.*\.part$/.test(name));
}

export const changeTask = ({ admin }: Service, { binding }: Runner, changes: object) =>
  admin('PATCH', `/admin/v1/companies/${binding.companyId}/tasks/${binding.taskId}`, changes);

export const changeAgent = ({ admin }: Service, { binding }: Runner, changes: object) =>
  admin('PATCH', `/admin/v1/companies/${binding.companyId}/agents/${binding.agentId}`, changes);

/** Each way in which a run loses the right to act, and the refusal that follows. */
export const LOSSES_OF_AUTHORITY: [string, (service: Service, runner: Runner) => Promise<unknown>, string][] =
  [
    ['stopped', ({ admin }, { runId }) => admin('POST', `/admin/v1/runs/${runId}/stop`), 'run_not_active'],
    ['switched to Ask', (...both) => changeTask(...both, { workMode: 'ask' }), 'work_mode_denied'],
    ['sent back to planning', (...both) => changeTask(...both, { workMode: 'planning' }), 'work_mode_denied'],
    ['reassigned', (...both) => changeTask(...both, { assigneeAgentId: randomUUID() }), 'run_not_active'],
    ['paused', (...both) => changeAgent(...both, { status: 'paused' }), 'run_not_active'],
  ];

/** Lets the next call of a method do its work, then runs `interfere` before its caller goes on. */
export function afterNext(target: object, method: string, interfere: () => unknown) {
  const original = target[method];
  target[method] = async function (...args: unknown[]) {
    target[method] = original;
    const result = await original.apply(this, args);
    await interfere();
    return result;
  };
}
