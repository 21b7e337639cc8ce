import { JwtService } from '@nestjs/jwt';
import { randomUUID } from 'node:crypto';
import request from 'supertest';
import { startTracker } from '../../examples/tracker/index.js';
import { createDatabase } from '../support/index.js';

const jwtSecret = 'a secret shared with the gateway';
const boardToken = 'the board token';
let trackers;

function runJwt(claims = {}, options = { expiresIn: 60 }, secret = jwtSecret) {
  const standard = { sub: 'ada', company_id: 'acme', run_id: 'run', task_id: 'task', scope: 'standard' };
  return new JwtService({ secret }).sign({ ...standard, ...claims }, options);
}

const as = (token) => request.agent(trackers[0].url).auth(token, { type: 'bearer' });

/** A new company with one project and one task. */
async function company() {
  const id = randomUUID();
  const agent = as(runJwt({ company_id: id }));
  const { body: project } = await agent.post('/projects').send({ name: 'Apollo' }).expect(201);
  const addTask = async (task) =>
    (await agent.post(`/projects/${project.id}/tasks`).send(task).expect(201)).body;
  return { id, agent, project, addTask, task: await addTask({ title: 'Plan', assignee: 'ada' }) };
}

beforeAll(async () => {
  const databaseUrl = await createDatabase();
  trackers = await Promise.all([1, 2, 3].map(() => startTracker({ databaseUrl, jwtSecret, boardToken })));
});
afterAll(() => Promise.all(trackers.map((tracker) => tracker.close())));

it('shares one database between trackers that start at once', async () => {
  const { id, project } = await company();
  for (const { url } of trackers) {
    await request(url)
      .get('/projects')
      .auth(runJwt({ company_id: id }), { type: 'bearer' })
      .expect(200, [project]);
  }
});

it('describes each route with a summary, its parameters and its body', async () => {
  const { paths } = await (await fetch(trackers[0].openapiUrl)).json();
  for (const [path, operations] of Object.entries(paths)) {
    for (const { summary, parameters } of Object.values(operations)) {
      expect(summary).toBeTruthy();
      const inPath = parameters.filter((one) => one.in === 'path').map(({ name }) => `{${name}}`);
      expect(inPath.sort()).toEqual((path.match(/\{\w+\}/g) ?? []).sort());
    }
  }
  expect(paths['/projects'].post.requestBody.content['application/json'].schema.required).toEqual(['name']);
  expect(paths['/tasks'].get.parameters.filter((one) => !one.required)).toHaveLength(5);
});

it.each([
  ['no token', () => ''],
  ['another secret', () => runJwt({}, { expiresIn: 60 }, 'another secret')],
  ['an expired token', () => runJwt({}, { expiresIn: -1 })],
  ['no expiry', () => runJwt({}, {})],
  ['another algorithm', () => runJwt({}, { expiresIn: 60, algorithm: 'HS512' })],
  ['an unknown scope', () => runJwt({ scope: 'board' })],
  ['no company', () => runJwt({ company_id: undefined })],
  ['a key that was never issued', () => 'trk_unknown'],
])('answers 401 to %s', (_name, token) => as(token()).get('/projects').expect(401));

it('keeps companies apart on every route', async () => {
  const { agent, project, task } = await company();
  const at = `/tasks/${task.id}`;
  const { body: file } = await agent
    .post(`${at}/attachments`)
    .attach('file', Buffer.from('x'), 'x.txt')
    .expect(201);
  const { body: key } = await agent.post('/keys').send({ name: 'sync' }).expect(201);

  const other = as(runJwt({ company_id: 'other' }));
  for (const list of ['/projects', '/tasks', '/keys']) await other.get(list).expect(200, []);
  expect((await other.get('/export')).body.tasks).toEqual([]);
  for (const path of [
    `/projects/${project.id}`,
    at,
    `${at}/comments`,
    `${at}/attachments`,
    `${at}/attachments/${file.id}/content`,
  ]) {
    await agent.get(path).expect(200);
    await other.get(path).expect(404);
  }
  await other.post(`/projects/${project.id}/tasks`).send({ title: 'x' }).expect(404);
  await other.patch(at).send({ title: 'x' }).expect(404);
  await other.post(`${at}/comments`).send({ text: 'x' }).expect(404);
  await other.post(`${at}/attachments`).attach('file', Buffer.from('x'), 'x.txt').expect(404);
  await other.delete(`/keys/${key.id}`).expect(404);
});

it('confines a skill test to its own task', async () => {
  const { id, task, addTask } = await company();
  const sibling = await addTask({ title: 'Launch' });
  const confined = as(runJwt({ company_id: id, scope: 'skill_test', task_id: task.id }));
  await confined.post(`/tasks/${task.id}/comments`).send({ text: 'Hello' }).expect(201);
  await confined.get(`/tasks/${sibling.id}`).expect(403);
  await confined.get(`/tasks?taskId=${task.id}`).expect(403);
  await confined.post('/keys').send({ name: 'way out' }).expect(403);
});

it('lets only the board delete a project', async () => {
  const { id, agent, project, task } = await company();
  const path = `/projects/${project.id}`;
  await as(runJwt({ sub: 'board', company_id: id }))
    .delete(path)
    .set('x-company-id', id)
    .expect(403);
  await as(boardToken).delete(path).expect(400);
  await as(boardToken).delete(path).set('x-company-id', id).expect(204);
  await agent.get(`/tasks/${task.id}`).expect(404);
});

it('changes only the fields that a patch names', async () => {
  const { agent, task } = await company();
  const change = { status: 'done', assignee: null };
  await agent
    .patch(`/tasks/${task.id}`)
    .send(change)
    .expect(200, { ...task, ...change });
});

it('filters tasks, and pages them by Link', async () => {
  const { agent, addTask } = await company();
  for (const title of ['100% a', '100% b', '100% c', '1000']) await addTask({ title });
  const first = await agent.get('/tasks').query({ q: '100%', limit: 2 });
  const second = await agent.get(/<(.+)>/.exec(first.headers.link)[1]);
  expect([...first.body, ...second.body].map(({ title }) => title)).toEqual(['100% a', '100% b', '100% c']);
  expect(second.headers.link).toBeUndefined();
});

it('gives back the bytes of multipart and raw uploads', async () => {
  const { agent, task } = await company();
  const at = `/tasks/${task.id}/attachments`;
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const uploads = [
    await agent.post(at).attach('file', bytes, 'été.bin'),
    await agent.post(`${at}/raw`).query({ name: 'été.bin' }).type('application/octet-stream').send(bytes),
  ];
  for (const { body } of uploads) {
    expect(body).toMatchObject({ name: 'été.bin', byteSize: 256 });
    expect((await agent.get(`${at}/${body.id}/content`)).body.equals(bytes)).toBe(true);
  }
});

it('issues keys that work until they are revoked', async () => {
  const { agent, project } = await company();
  const { token, ...key } = (await agent.post('/keys').send({ name: 'sync' })).body;
  await as(token).get('/keys').expect(200, [key]);
  await as(token).get('/projects').expect(200, [project]);
  await agent.delete(`/keys/${key.id}`).expect(204);
  await as(token).get('/projects').expect(401);
});

it('exports more than fits a prompt, even for a new company', async () => {
  const { agent, task } = await company();
  const { body, text } = await agent.get('/export').expect(200);
  expect(text.length).toBeGreaterThan(24 * 1024);
  expect(body.tasks).toEqual([task]);
  expect(body.activity.filter((hour) => hour.tasksCreated > 0)).toHaveLength(1);
});

it('answers 400 to bad input', async () => {
  const { agent, task } = await company();
  for (const body of [{}, { name: 1 }, { name: 'a\0' }, { name: 'a', owner: 'b' }]) {
    await agent.post('/projects').send(body).expect(400);
  }
  await agent.post('/projects').type('json').send('{').expect(400);
  await agent.patch(`/tasks/${task.id}`).send({ title: '\ud800' }).expect(400);
  await agent.get('/tasks/a%00').expect(400);
  await agent.get('/tasks?limit=0').expect(400);
  await agent.post(`/tasks/${task.id}/attachments`).send({ file: 'x' }).expect(400);
  await agent.post(`/tasks/${task.id}/attachments/raw?name=x`).send({}).expect(400);
});
