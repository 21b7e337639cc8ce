import { execSync } from 'node:child_process';
import { adminOf, type startProcess } from '../support/index.js';

/** Pastes the commands that the demo prints into a shell, and gives the names of the projects that then exist. */
export async function followDemo(demo: ReturnType<typeof startProcess>) {
  await demo.printed(/Ctrl-C/);
  const commands = demo.output().match(/^curl .*/gm)!;
  const env = { PATH: process.env.PATH };
  const paste = (command: string) => JSON.parse(execSync(command, { env }).toString());
  const [search, first, again, script, list, held] = commands.map(paste);

  expect(search.result.results[0].operationId).toBe('POST /projects');
  expect(first).toMatchObject({ replayed: false, result: { status: 201 } });
  expect(again).toEqual({ ...first, replayed: true });
  expect(script.result).toMatchObject({ state: 'completed', counts: { reads: 1, writes: 60 } });
  expect(list.result).toMatchObject({ pagination: { hasMore: false } });
  expect(list.result.data.at(-1)).toEqual({ title: 'Step 60' });

  const [, url, token] = /Swagger UI +(\S+)\/docs\n +Admin token +(\S+)/.exec(demo.output())!;
  expect(held).toMatchObject({ code: 'approval_required' });
  const approval = { method: 'POST', headers: { authorization: `Bearer ${token}` } };
  await fetch(`${url}/admin/v1/approvals/${held.approvalId}/approve`, approval);
  expect(paste(commands.at(-1)!).result).toMatchObject({ status: 201 });

  const runner = await adminOf(url, token).admit({ companyId: 'demo' });
  const { data } = await runner.result('call_api', { operationId: 'GET /projects' });
  return data.map(({ name }) => name);
}
