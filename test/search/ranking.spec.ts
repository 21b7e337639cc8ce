import { documentOf, load, ranking, save, withBody } from '../catalog/support.js';

const fields = (...names) => withBody({ properties: Object.fromEntries(names.map((name) => [name, {}])) });
const document = documentOf(
  {
    'GET /tasks': 'List tasks',
    'POST /tasks': 'Create a task',
    'GET /tasks/{id}': 'Get a task',
    'PATCH /tasks/{id}': { summary: 'Update a task', ...fields('title', 'storyPoints') },
    'DELETE /tasks/{id}': 'Delete a task',
    'GET /tasks/export': 'Export tasks',
    'POST /tasks/{id}/archive': 'Archive a task',
    'GET /tasks/{id}/comments': 'List comments',
    'POST /tasks/{id}/comments': 'Add a comment',
    'PUT /tasks/{id}/lock': {},
    'DELETE /tasks/{id}/lock': {},
    'GET /repos/{owner}/{repo}': { operationId: 'repos/get' },
    'GET /repos/{owner}/{repo}/files/{path}': {
      parameters: [{ name: 'path', in: 'path', 'x-multi-segment': true }],
    },
    'POST /invoices': { description: '<p>Creates an invoice.</p>' },
    'POST /invoices/{id}': { description: '<p>Updates an invoice.</p>' },
    'POST /invoiceitems': { description: 'Creates an item for an invoice.' },
    'GET /x1': { operationId: 'countLighthouses' },
    'GET /x2': { tags: ['Orchards'] },
    'GET /x3': { summary: 'Other', description: 'Tells the tide.' },
    'GET /x4': { parameters: [{ name: 'glacier_id', in: 'query' }] },
    'GET /x5': 'Größe prüfen',
    'GET /x6': '查询订单列表',
    'GET /old/badges': { summary: 'List badges', deprecated: true },
    'GET /new/badges': 'List badges',
  },
  { servers: [{ url: 'https://api.test/v2' }] },
);

let catalog;
beforeAll(async () => void (catalog = await load(document)));

it.each([
  ['a verb and its method', 'remove a task', 'DELETE /tasks/{id}'],
  ['a verb that comes last', 'task delete', 'DELETE /tasks/{id}'],
  ['a verb that only a description has', 'change an invoice', 'POST /invoices/{id}'],
  ['a verb that undoes', 'unlock a task', 'DELETE /tasks/{id}/lock'],
  ['a parted verb', 'throw this task away', 'DELETE /tasks/{id}'],
  ['the passive', 'this task has to be archived', 'POST /tasks/{id}/archive'],
  ['a complaint', 'we do not need this task anymore', 'DELETE /tasks/{id}'],
  ['a question', 'what comments does this task have?', 'GET /tasks/{id}/comments'],
  ['a how-to question', 'how do I add a task?', 'POST /tasks'],
  [
    'a story before the request',
    'I read the comments, so I want to archive the task',
    'POST /tasks/{id}/archive',
  ],
  ['many', 'show tasks', 'GET /tasks'],
  ['one', 'show a task', 'GET /tasks/{id}'],
  ['the object of a phrase', 'add a task comment', 'POST /tasks/{id}/comments'],
  ['a synonym', 'file a ticket', 'POST /tasks'],
  ['a word form', 'task archival', 'POST /tasks/{id}/archive'],
  ['words run together', 'add invoice item', 'POST /invoiceitems'],
  ['a misspelt noun', 'list commnets', 'GET /tasks/{id}/comments'],
  ['a misspelt verb', 'delte task', 'DELETE /tasks/{id}'],
  ['a verb that lacks its last letter', 'delet task', 'DELETE /tasks/{id}'],
  ['capitals', 'CREATE TASK', 'POST /tasks'],
  ['a quoted value', 'create a task "delete old comments"', 'POST /tasks'],
  ["the document's own id", 'lighthouse', 'GET /x1'],
  ['a tag', 'orchard', 'GET /x2'],
  ['a description', 'tides', 'GET /x3'],
  ['a parameter', 'glacier', 'GET /x4'],
  ['a body field', 'story points', 'PATCH /tasks/{id}'],
  ['accents', 'prufen', 'GET /x5'],
  ['a script without spaces', '订单', 'GET /x6'],
  ['deprecation', 'list badges', 'GET /new/badges'],
])('knows %s: %s', (_what, query, id) => {
  expect(ranking(catalog, query)[0]).toBe(id);
});

it.each([
  ['PATCH /tasks/{id}', ['PATCH /tasks/{id}']],
  ['  patch   /tasks/{id} ', ['PATCH /tasks/{id}']],
  ['`PATCH /tasks/{id}`', ['PATCH /tasks/{id}']],
  ['PATCH /tasks/{taskId}', ['PATCH /tasks/{id}']],
  ['PATCH /tasks/:id', ['PATCH /tasks/{id}']],
  ['GET /tasks/7?full=1', ['GET /tasks/{id}']],
  ['GET /tasks/export', ['GET /tasks/export']],
  ['GET /repos/a/b', ['GET /repos/{owner}/{repo}']],
  ['GET /repos/a/b/files/src/main.ts', ['GET /repos/{owner}/{repo}/files/{path}']],
  ['GET https://api.test/v2/tasks/7', ['GET /tasks/{id}']],
  ['/tasks/7/comments', ['GET /tasks/{id}/comments', 'POST /tasks/{id}/comments']],
  ['repos/get', ['GET /repos/{owner}/{repo}']],
  ['countLighthouses', ['GET /x1']],
])('looks up %j alone', (query, ids) => {
  expect(ranking(catalog, query)).toEqual(ids);
});

it('ranks by its words an id that does not exist', () => {
  expect(ranking(catalog, 'DELETE /task/{id}')[0]).toBe('DELETE /tasks/{id}');
});

it("knows the host's synonyms and reference", async () => {
  const reference = save({
    'guide.md': '## PATCH /tasks/:id\n\nUse to: snooze a task\n\nSets its wakefulness.',
  });
  const taught = await load(document, { synonyms: [['task', 'work order', 'quest']], reference });
  expect(ranking(catalog, 'quests')).toEqual([]);
  expect(ranking(taught, 'quests')[0]).toBe('GET /tasks');
  expect(ranking(taught, 'delete a work order')[0]).toBe('DELETE /tasks/{id}');
  expect(ranking(taught, 'snooze a ticket')[0]).toBe('PATCH /tasks/{id}');
  expect(ranking(taught, 'wakefulness')).toEqual(['PATCH /tasks/{id}']);
});

it('ranks lower what the adapter says is not for agents', async () => {
  const adapter = { name: 'strict', excludesAgents: (authorization) => authorization === 'staff' };
  const twins = documentOf({ 'GET /a/badges': 'List badges', 'GET /b/badges': 'List badges' });
  const rules = [{ match: 'GET /a/badges', authorization: 'staff' }];
  expect(ranking(await load(twins, { rules }), 'badges')[0]).toBe('GET /a/badges');
  expect(ranking(await load(twins, { rules, adapter }), 'badges')).toEqual([
    'GET /b/badges',
    'GET /a/badges',
  ]);
});
