import { answerJson } from '../scripts/support.js';
import { useService } from '../support/service.js';

const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];
const thing = { parameters, get: {}, delete: {} };
const listOf = (name: string, summary?: string) => ({
  [`/${name}`]: { post: { summary } },
  [`/${name}/{id}`]: thing,
});
const service = useService(({ settings }) => ({ hosts: [{ ...settings, undo: true }] }), {
  ...listOf('users', 'Create a user'),
  ...listOf('tags', 'Find or create a tag'),
  ...listOf('contacts'),
  '/teams/{id}/members': { parameters, post: { summary: 'Add a member' } },
  '/teams/{id}/users': { parameters, post: { summary: 'Create a user of a team' } },
});
const OLD = { created_at: '2019-05-01T12:00:00Z' };
const fresh = () => ({ created_at: new Date().toISOString() });

/** The host answers every request with the thing 5, and each POST names that as a user. */
async function postAndUndo(path: string, status: number, fields: object, body = {}) {
  const runner = await service.hatchway.admit();
  const location = path.startsWith('/teams') ? { location: '/users/5' } : {};
  service.host.handler = ({ method }, response) =>
    answerJson(response, method === 'POST' ? status : 200, JSON.stringify({ id: 5, ...fields }), location);
  const { undoId, warnings = [] } = await runner.result('call_api', { operationId: `POST ${path}`, body });
  await runner.result('undo', { undoId });
  return { deleted: service.host.requests.filter(({ method }) => method === 'DELETE').length, warnings };
}

test.each([
  ['/users', 201, OLD],
  ['/users', 200, OLD],
  ['/users', 200, { created: false }],
  ['/users', 201, { isNew: false }],
  ['/tags', 200, {}],
  ['/teams/1/members', 201, {}],
  ['/teams/1/members', 201, OLD],
])('POST %s with %d and %j may have given a thing that was there, which an undo leaves', async (...given) => {
  expect(await postAndUndo(...given)).toEqual({
    deleted: 0,
    warnings: [expect.stringContaining('cannot be undone')],
  });
});

test.each([
  ['/users', 201, {}],
  ['/users', 200, {}],
  ['/tags', 201, {}],
  ['/tags', 200, { created: true }],
  ['/tags', 200, fresh()],
  ['/teams/1/members', 201, fresh()],
  ['/teams/1/users', 201, {}],
])('POST %s with %d made its thing, which an undo deletes', async (...given) => {
  expect(await postAndUndo(...given)).toEqual({ deleted: 1, warnings: [] });
});

test('a date that the request set says nothing of when the thing was made', async () => {
  expect(await postAndUndo('/users', 201, OLD, OLD)).toEqual({ deleted: 1, warnings: [] });
});

test('where nothing says whether the thing is new, the write warns of what an undo would do', async () => {
  expect(await postAndUndo('/contacts', 200, {})).toEqual({
    deleted: 1,
    warnings: [expect.stringContaining('An undo would delete it')],
  });
});
