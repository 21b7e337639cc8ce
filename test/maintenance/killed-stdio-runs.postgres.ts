import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Retention } from '../../src/maintenance/retention.js';
import { startStdioBeside } from '../mcp/stdio-process.js';
import { eventually, temporaryFolder } from '../support/index.js';
import { create, LIST, useService, writesAt } from '../support/service.js';

const PROCESSES = 20;
const IN_MID_WRITE = 5;
const service = useService();

it('clears all that twenty killed stdio processes leave, but for the writes that nobody can vouch for', async () => {
  const { hatchway, host } = service;
  const file = join(temporaryFolder(), 'hatchway.json');
  writeFileSync(file, JSON.stringify({ hosts: [host.settings] }));
  const processes = [];
  while (processes.length < PROCESSES) {
    const mcp = await startStdioBeside(hatchway, file);
    processes.push(mcp);
    expect((await mcp.call('save_api_response', LIST)).body.ok).toBe(true);
    expect((await mcp.call('call_api', create())).body.ok).toBe(true);
  }
  host.handler = () => undefined;
  for (const mcp of processes.slice(0, IN_MID_WRITE))
    mcp.call('call_api', create({ name: 'two' })).catch(() => undefined);
  await eventually(() => writesAt(host).length === PROCESSES + IN_MID_WRITE);
  for (const mcp of processes) mcp.signal('SIGKILL');

  const count = async (rows: string) => (await hatchway.sql(`SELECT FROM ${rows}`)).length;
  await eventually(async () => (await count(`runner_runs WHERE status = 'stopped'`)) === PROCESSES);
  await eventually(async () => (await count(`runner_receipts WHERE state = 'lost'`)) === IN_MID_WRITE);
  hatchway.settings.retention = { runs: 1 };
  const clear = async () => {
    await hatchway.app.get(Retention).pass();
    return (await count(`runner_runs WHERE status <> 'deleted'`)) === 0;
  };
  await eventually(clear);

  for (const table of [
    'assets',
    'api_response_reservations',
    'events',
    'company_storage WHERE stored_bytes > 0',
  ]) {
    expect([table, await count(`runner_${table}`)]).toEqual([table, 0]);
  }
  const stored = readdirSync(join(hatchway.dataDir, 'assets'), { recursive: true, withFileTypes: true });
  expect(stored.filter((entry) => entry.isFile())).toEqual([]);

  const { items } = (await hatchway.admin('GET', '/admin/v1/unknown-writes')).body;
  expect([items.length, await count('runner_receipts')]).toEqual([IN_MID_WRITE, IN_MID_WRITE]);
  for (const { runId, callId } of items)
    await hatchway.admin('POST', `/admin/v1/runs/${runId}/calls/${callId}/resolve`);
  await clear();
  expect(await count('runner_receipts')).toBe(0);
}, 400_000);
