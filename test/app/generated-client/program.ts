// Compiled against the types that are generated from /openapi.json, and then run: program URL ADMIN_TOKEN
import createClient from 'openapi-fetch';
import type { paths } from './hatchway.js';

declare const process: { argv: string[] };
const [baseUrl, adminToken] = process.argv.slice(2);
const clientWith = (token: string) =>
  createClient<paths>({ baseUrl, headers: { authorization: `Bearer ${token}` } });

const admin = clientWith(adminToken);
const admitted = await admin.POST('/admin/v1/runs', {
  body: { companyId: 'acme', agentId: 'agent-1', taskId: 'task-1' },
});
const { runId, runToken } = admitted.data!;
const runner = clientWith(runToken);

const found = await runner.POST('/runner/v1/tools/search_api', {
  body: { arguments: { query: 'POST /items' } },
});
const { operationId } = found.data!.result.results![0];
const body = { callId: 'call-1', arguments: { operationId, body: { name: 'one' } } };
const written = await runner.POST('/runner/v1/tools/call_api', { body });
const shown = await admin.GET('/admin/v1/runs/{runId}', { params: { path: { runId } } });

await admin.PATCH('/admin/v1/companies/{companyId}/agents/{agentId}', {
  params: { path: { companyId: 'acme', agentId: 'agent-1' } },
  body: { status: 'paused' },
});
const refused = await runner.GET('/runner/v1/tools');

const status: number | null = written.data!.result.status;
const callIds: string[] = shown.data!.resultJson.receipts!.map(({ callId }) => callId);
const isPaused: boolean = refused.error?.code === 'run_not_active';
console.log(JSON.stringify({ status, callIds, isPaused }));

/** Never called. The types must catch each of these. */
export function mistakes(): unknown[] {
  return [
    // @ts-expect-error A run has no such field.
    shown.data!.state,
    // @ts-expect-error The route never gives this code.
    shown.error?.code === 'asset_not_found',
    // @ts-expect-error A binding needs a task.
    admin.POST('/admin/v1/runs', { body: { companyId: 'acme', agentId: 'agent-1' } }),
  ];
}
