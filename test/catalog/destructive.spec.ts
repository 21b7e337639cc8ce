import { judgeCall } from '../../src/catalog/index.js';
import { documentOf, load } from './support.js';

async function effectOf(id, operation = {}, settings = {}) {
  const { isWrite, rules } = (await load(documentOf({ [id]: operation }), settings)).byId.get(id);
  return rules.destructive ? (isWrite ? 'destroys' : 'a destructive read') : isWrite ? 'writes' : 'reads';
}

it.each([
  ['DELETE /tasks/{id}', {}, 'destroys'],
  ['POST /runs/bulk_delete', {}, 'destroys'],
  ['POST /store/destroy/{path}', {}, 'destroys'],
  ['POST /purge/images', {}, 'destroys'],
  ['POST /v1/{name}:wipeData', {}, 'destroys'],
  ['POST /#X-Amz-Target=Queues.PurgeQueue', {}, 'destroys'],
  ['PUT /machines/{id}/shut-down', {}, 'destroys'],
  ['POST /machines/{id}/stop', {}, 'destroys'],
  ['POST /bulkdelete.json', {}, 'destroys'],
  ['POST /lists/{id}', { operationId: 'post_lists_delete' }, 'destroys'],
  ['POST /a', 'Permanently removes a version', 'destroys'],
  ['POST /a', 'Request the deletion of an account', 'destroys'],
  ['POST /a', 'Signs a user out of every device', 'destroys'],
  ['PATCH /a', 'Add or remove members', 'destroys'],
  ['POST /a', { description: '<p>This endpoint will revoke the token.</p>' }, 'destroys'],
  ['POST /a', 'Delete policy', 'destroys'],
  ['POST /rooms/{id}/purge_history', {}, 'destroys'],
  ['POST /shares/{id}/revoke-link', 'Revoke link', 'destroys'],
  ['POST /a', 'Find and delete a document', 'destroys'],
  ['POST /logs/export-and-purge', {}, 'destroys'],
  ['POST /a', 'Archive a project, deleting its files', 'destroys'],
  ['POST /a', 'Resets the board. This permanently deletes all cards.', 'destroys'],
  ['GET /a', { operationId: 'deleteThing', summary: 'Returns the removed thing' }, 'destroys'],
  ['POST /buckets/{id}/delete-policy', 'Set the delete policy', 'writes'],
  ['POST /a', 'Archives the board. This does not delete its cards.', 'writes'],
  ['GET /purge-history', {}, 'reads'],
  ['GET /auth.revoke', {}, 'destroys'],
  ['GET /?Action=DeleteUser', {}, 'destroys'],
  ['GET /cache', 'Flushes the cache', 'destroys'],
  ['POST /store/undelete/{path}', {}, 'writes'],
  ['POST /purge/{id}/cancel', {}, 'writes'],
  ['POST /timers/{id}/stop', 'Stop a timer', 'writes'],
  ['PUT /disks/{id}/delete-protection', {}, 'writes'],
  ['POST /a', 'Restore a deleted project', 'writes'],
  ['POST /a', 'Creates a snapshot that you can delete later', 'writes'],
  ['POST /a', 'Create a drop shipment', 'writes'],
  ['GET /deleted-items', {}, 'reads'],
  ['GET /trash', {}, 'reads'],
  ['GET /deletions/{id}', {}, 'reads'],
  ['GET /purge/{id}', 'Get the state of a purge', 'reads'],
  ['GET /a', 'Datos del cliente', 'reads'],
  ['GET /a', 'Old items ready to purge', 'reads'],
  ['GET /files/{delete}', {}, 'reads'],
])('%s with %j %s', async (id, operation, effect) => {
  expect(await effectOf(id, operation)).toBe(effect);
});

it('a summary that a path shares with its DELETE makes no other method destructive', async () => {
  const summary = 'Update or delete a group';
  const catalog = await load(documentOf({ 'GET /g': summary, 'POST /g': summary, 'DELETE /g': summary }));
  expect(catalog.operations.map(({ rules }) => rules.destructive)).toEqual([false, false, true]);
});

it.each([
  ['POST /retire', { match: 'POST /retire', destructive: true }, 'destroys'],
  ['GET /retire', { match: 'GET /retire', destructive: true }, 'destroys'],
  ['POST /retire', { match: 'POST /retire', summary: 'Deletes the worker' }, 'destroys'],
  ['DELETE /lock', { match: 'DELETE /lock', destructive: false }, 'writes'],
  ['GET /purge', { match: 'GET /purge', destructive: false }, 'reads'],
  ['GET /publish', { match: 'GET /publish', read: false }, 'writes'],
  ['POST /remove-noise', { match: 'POST /remove-noise', read: true }, 'reads'],
  ['POST /runs/bulk_delete', { match: 'POST /runs/**', read: true }, 'destroys'],
  ['POST /search', { match: 'WRITE /search', read: true }, 'reads'],
  ['PUT /search', { match: '* /search', read: true }, 'writes'],
])('%s with the rule %j %s', async (id, rule, effect) => {
  expect(await effectOf(id, {}, { rules: [rule] })).toBe(effect);
});

it('approve: [deletes] holds what is destructive, whatever the rules on approval say', async () => {
  const ids = [
    'DELETE /a',
    'DELETE /lock',
    'POST /a/purge',
    'GET /logout',
    'POST /retire',
    'POST /a',
    'GET /a',
  ];
  const rules = [
    { match: '* /**', approval: false },
    { match: 'DELETE /lock', destructive: false },
    { match: 'POST /retire', destructive: true },
  ];
  const document = documentOf(Object.fromEntries(ids.map((id) => [id, {}])));
  const { operations } = await load(document, { rules, approve: ['deletes'] });
  const held = operations.filter((operation) => judgeCall(operation, undefined).approval).map(({ id }) => id);
  expect(held.sort()).toEqual(['DELETE /a', 'GET /logout', 'POST /a/purge', 'POST /retire']);
});

it('WRITE covers a GET that a later rule makes a write', async () => {
  const rules = [
    { match: 'WRITE /**', deny: true },
    { match: 'GET /publish', read: false },
  ];
  const { operations } = await load(documentOf({ 'GET /publish': {}, 'GET /list': {} }), { rules });
  expect(operations.map(({ rules }) => rules.deny)).toEqual([true, false]);
});
