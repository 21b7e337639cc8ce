import { CLOSE_ALL, openTracker, useTracker } from './rig.js';

const rig = useTracker({
  rules: [
    { match: 'DELETE /**', approval: true },
    { match: 'GET /issues/*', redact: ['note'] },
    { match: 'GET /issues/denied', deny: true },
    { match: 'GET /issues/held', approval: true },
  ],
});
const planOf = async (code: string) => {
  const result = await rig.run(code, { plan: true }, null);
  expect(rig.host.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  return result;
};

test.each([
  [`await api.post('/messages', {}); await api.get('/issues')`, [expect.stringContaining('After step 1')]],
  [`await api.patch('/issues/1', {}); await api.get('/issues/1')`, [expect.stringContaining('After step 1')]],
  [`await api.patch('/issues/1', {}); await api.get('/issues/2')`, undefined],
])('a plan warns of a read that its writes may change: %s', async (code, warnings) => {
  expect((await planOf(code)).warnings).toEqual(warnings);
});

test('a plan names the steps whose thing does not exist', async () => {
  const { plan } = await planOf(
    `for (const id of [1, 8]) await api.delete('/issues/' + id); await api.put('/issues/9', {}); await api.patch('/issues/10', {});`,
  );
  expect(plan.notes).toEqual(['The host has nothing at the target of steps 2, 4.']);
});

test('a plan has each write with its subject and changes, also in Ask mode, and leaves nothing behind', async () => {
  rig.runner = await rig.hatchway.admit({ workMode: 'ask' });
  rig.tracker.issues[2].state = 'closed';
  const result = await planOf(
    `await api.delete('/issues/3'); await api.post('/issues/1/lock'); ${CLOSE_ALL}`,
  );
  expect(result).toMatchObject({ ok: true, state: 'planned', counts: { reads: 1, writes: 0 } });
  const body = { state: 'closed' };
  expect(result.plan).toEqual({
    writes: 5,
    complete: true,
    notes: [expect.stringContaining('After step 1 the script reads GET /issues')],
    items: [
      { step: 1, host: 'api', target: 'DELETE /issues/3', subject: 'Issue 3', held: true },
      { step: 2, host: 'api', target: 'POST /issues/1/lock', subject: 'Issue 1' },
      {
        step: 3,
        host: 'api',
        target: 'PATCH /issues/1',
        body,
        subject: 'Issue 1',
        changes: [{ field: 'state', from: 'open', to: 'closed' }],
      },
      { step: 4, host: 'api', target: 'PATCH /issues/2', body, subject: 'Issue 2', changes: [] },
      { step: 5, host: 'api', target: 'PATCH /issues/3', body },
    ],
  });
  for (const table of ['runner_approvals', 'runner_receipts', 'runner_calls'])
    expect(await rig.hatchway.sql(`SELECT FROM ${table} WHERE run_id = $1`, [rig.runner.runId])).toEqual([]);
});

test('a value from an earlier answer is shown as that', async () => {
  const { plan } = await planOf(`
    const { status, data } = await api.call({ operationId: 'POST /issues', body: { title: 'New' } });
    if (status !== 201 || data.error) throw new Error('no');
    await api.patch('/issues/' + data.id, { size: data.fields.size, title: 'Copy of ' + data.title });
    await api.post('/messages', { text: (await api.get('/issues/' + data.id)).state });`);
  expect(plan).toMatchObject({ writes: 3, complete: true });
  expect(plan.items.slice(1)).toMatchObject([
    {
      target: 'PATCH /issues/{`id` of step 1}',
      body: { size: '`fields.size` of step 1', title: 'Copy of {`title` of step 1}' },
    },
    { body: { text: '`state` of the read on line 5' } },
  ]);
});

test('a second write to a thing is shown against the first', async () => {
  const { plan } = await planOf(
    `for (const size of [1, 2]) await api.patch('/issues/1', { fields: { size } });`,
  );
  expect(plan.items.map(({ changes }) => changes)).toEqual([
    [{ field: 'fields.size', to: 1 }],
    [{ field: 'fields.size', from: 1, to: 2 }],
  ]);
});

test('a write names the fields that it may clear by leaving them out', async () => {
  for (const issue of Object.values(rig.tracker.issues)) issue.fields = { a: 1, b: 2 };
  const { plan } = await planOf(`
    await api.put('/issues/1', { title: 'Issue 1', fields: { a: 1 } });
    await api.patch('/issues/2', { fields: { a: 3 } });
    await api.call({ operationId: 'PATCH /issues/3', contentType: 'application/merge-patch+json', body: { fields: { a: 3 } } });`);
  expect(plan.items.map(({ omits }) => omits)).toEqual([['state', 'fields.b'], ['fields.b'], undefined]);
});

test('writes that are made together get their steps in the order of the code, and sleeps take no time', async () => {
  const { plan } = await planOf(`
    await Promise.all(Array.from({ length: 30 }, (_, n) => api.post('/messages', { n })));
    await sleep(400_000);
    await api.post('/messages', { n: 30 });`);
  expect(plan.items.map(({ step, body }) => step - body.n)).toEqual(Array(31).fill(1));
});

test.each([
  [
    'branches on an answer',
    `if (made.state !== 'open') await api.post('/messages', {});`,
    '`state` of step 1',
    2,
  ],
  [
    'loops over an answer',
    `for (const tag of made.tags) await api.post('/messages', { tag });`,
    'past line 2',
    1,
  ],
  [
    'computes with an answer',
    `try { await api.post('/messages', { n: made.size * 2 }); } catch {}`,
    '`size` of step 1',
    1,
  ],
  ['polls', `while ((await api.get('/issues/1')).state !== 'done') await sleep(1000);`, 'again and again', 1],
  [
    'polls what it made',
    `while ((await api.get('/issues/' + made.id)).state !== 'done') await sleep(1000);`,
    'again and again',
    1,
  ],
  [
    'drains a list',
    `for (let all; (all = await api.all('/issues')).length; ) await api.delete('/issues/' + all[0].id);`,
    'earlier write again',
    2,
  ],
  ['fails', `await api.get('/issues/404');`, 'status 404', 1],
  ['walks a held list', `await api.all('/issues/held');`, 'each need an approval', 2],
])('the plan of a script that %s says that it is not complete', async (_name, rest, cause, writes) => {
  const { state, plan, warnings } = await planOf(`const made = await api.post('/issues', {});\n${rest}`);
  expect([state, plan.complete, plan.writes]).toEqual(['planned', false, writes]);
  expect(plan.notes.join()).toContain(cause);
  expect(warnings.join()).toContain('not complete');
});

test('a script that fails before any write has failed, and one that only reads has an empty plan', async () => {
  expect(await planOf('nothing.here')).toMatchObject({ ok: false, state: 'failed' });
  expect((await planOf(`await api.get('/issues')`)).plan).toEqual({ writes: 0, complete: true, items: [] });
});

test('a preview obeys the rules, and shows no redacted value and no secret', async () => {
  for (const id of [1, 'denied', 'held'])
    rig.tracker.issues[id] = { title: 'T', note: 'never-shown', password: 'never-shown-77' };
  const { plan } = await planOf(
    `for (const id of [1, 'denied', 'held']) await api.patch('/issues/' + id, { note: 'a', password: 'b' });`,
  );
  expect(plan.items[0].changes).toEqual([
    { field: 'note', from: '[redacted]', to: 'a' },
    { field: 'password', from: expect.stringMatching(/^hw-secret-/), to: 'b' },
  ]);
  expect(plan.items.slice(1).map(({ subject }) => subject)).toEqual([undefined, undefined]);
  expect(rig.host.requests.map(({ url }) => url)).toEqual(['/issues/1']);
});

test('a large plan is summarised to fit, and 200 of its things are read', async () => {
  rig.tracker = openTracker(rig.host, 600);
  const reply = await planOf(CLOSE_ALL);
  const { writes, items, itemsLeftOut, groups, notes } = reply.plan;
  expect([writes, items.length + itemsLeftOut, rig.host.requests.length]).toEqual([600, 600, 201]);
  expect(groups).toEqual([{ host: 'api', operationId: 'PATCH /issues/{id}', count: 600 }]);
  expect(notes.join()).toContain('Only 200');
  expect(JSON.stringify(reply).length).toBeLessThan(24 * 1024);
});
