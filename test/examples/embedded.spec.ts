import { JwtService } from '@nestjs/jwt';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { DataSource } from 'typeorm';
import { createApp } from '../../examples/embedded/app.js';
import { HatchwayClient } from '../../src/index.js';
import { adminOf, createDatabase, send, sql } from '../support/index.js';
import { hatchwayEnv, keepingWarnings } from '../app/embedding-fixtures.js';

const logger = keepingWarnings();
let app: NestFastifyApplication;
let url: string;
let agent: HatchwayClient;

const tokenOf = (company_id: string) => app.get(JwtService).sign({ sub: 'person', company_id });
const asPerson = (method: string, path: string, body?: unknown) =>
  send(url + path, tokenOf('acme'), method, body);
const callApi = async (operationId: string, rest = {}) =>
  (await agent.call('call_api', { operationId, ...rest })).result;
const notes = () => sql(process.env.NOTES_DATABASE_URL!, 'SELECT author, text FROM notes ORDER BY id');

async function agentOf(companyId: string) {
  const { body } = await send(`${url}/assistant/runs`, tokenOf(companyId), 'POST');
  return new HatchwayClient({ url: `${url}/hatchway`, runToken: body.runToken });
}

beforeAll(async () => {
  const own = { NOTES_DATABASE_URL: await createDatabase(), NOTES_JWT_SECRET: 'notes-secret-for-tests' };
  Object.assign(process.env, own, await hatchwayEnv());
  app = await createApp(logger);
  app
    .getHttpAdapter()
    .getInstance()
    .get('/legacy/:id', async () => 'mounted without Nest');
  await app.listen(0, '127.0.0.1');
  url = await app.getUrl();
  agent = await agentOf('acme');
});
beforeEach(() => sql(process.env.NOTES_DATABASE_URL!, 'TRUNCATE notes'));
afterAll(async () => {
  await app.close();
  jest.restoreAllMocks();
});

describe("the agent's calls", () => {
  it("reach the application's routes under the agent's own name", async () => {
    const { results } = (await agent.call('search_api', { query: 'create a note' })).result;
    expect(results[0]).toMatchObject({ operationId: 'POST /notes', dedicatedTools: [{ name: 'add_note' }] });
    expect(await callApi('POST /notes', { body: { text: 'Hello' } })).toMatchObject({
      ok: true,
      status: 201,
    });
    expect(await notes()).toEqual([{ author: 'assistant', text: 'Hello' }]);
  });

  it("are judged by the application's guard and pipe", async () => {
    const { id } = (await asPerson('POST', '/notes', { text: 'Mine' })).body;
    expect(await callApi('DELETE /notes/{id}', { pathParams: { id } })).toMatchObject({
      status: 403,
      outcome: 'rejected',
      data: { message: 'Only a person may do this.' },
    });
    expect(await callApi('POST /notes', { body: { text: 'Hi', author: 'person' } })).toMatchObject({
      status: 400,
    });
    expect(
      (await (await agentOf('other')).call('call_api', { operationId: 'GET /notes' })).result.data,
    ).toEqual([]);
    expect(await notes()).toHaveLength(1);

    expect((await asPerson('DELETE', `/notes/${id}`)).status).toBe(204);
    expect(await notes()).toEqual([]);
  });

  it.each(['POST /hatchway/admin/v1/runs', 'POST /assistant/runs', 'GET /legacy/{id}'])(
    'cannot name %s',
    async (operationId) => {
      await expect(callApi(operationId)).rejects.toMatchObject({ code: 'unknown_operation' });
    },
  );
});

describe('the added tool', () => {
  it('is listed from its DTO, and writes once for a call id', async () => {
    expect(await agent.tools()).toContainEqual({
      name: 'add_note',
      description: 'Leave a note for the team.',
      inputSchema: {
        type: 'object',
        properties: { text: { type: 'string' } },
        required: ['text'],
        additionalProperties: false,
      },
    });
    const { callId } = await agent.call('add_note', { text: 'Once' });
    expect((await agent.call('add_note', { text: 'Once' }, { callId })).replayed).toBe(true);
    expect(await notes()).toEqual([{ author: 'assistant', text: 'Once' }]);
  });

  it('obeys the work mode', async () => {
    const asking = await adminOf(`${url}/hatchway`).admit({ workMode: 'ask' });
    expect((await asking.call('add_note', { text: 'No' })).body.code).toBe('work_mode_denied');
    expect(await notes()).toEqual([]);
  });
});

describe('the application', () => {
  it('keeps its own errors, body parsing and paths', async () => {
    const replies = [
      await send(`${url}/notes`, undefined, 'GET'),
      await asPerson('POST', '/notes', '{"text":'),
      await asPerson('POST', '/notes', { text: 'a'.repeat(2 * 1024 * 1024) }),
      await asPerson('GET', '/healthz'),
    ];
    expect(replies.map(({ body }) => body.statusCode)).toEqual([401, 400, 413, 404]);
    for (const { headers } of replies) expect(headers.get('content-type')).toMatch(/^application\/json/);
  });

  it("opens none of Hatchway's routes with its own tokens", async () => {
    for (const path of ['/admin/v1/runs', '/runner/v1/tools']) {
      expect((await asPerson('GET', `/hatchway${path}`)).body).toMatchObject({
        status: 401,
        code: 'unauthorized',
      });
    }
  });

  it('keeps its own TypeORM connection, tables and type parsers', async () => {
    const own = app.get(DataSource);
    const TABLES = `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`;
    expect(own.entityMetadatas.map(({ name }) => name)).toEqual(['Note']);
    expect(await own.query(TABLES)).toEqual([{ tablename: 'notes' }]);
    expect(await own.query('SELECT 9007199254740993::bigint AS n')).toEqual([{ n: '9007199254740993' }]);
    expect(await sql(process.env.DATABASE_URL!, TABLES)).not.toContainEqual({ tablename: 'notes' });
  });

  it('is told of the one mounted route that its document lacks', () => {
    expect(logger.warnings).toEqual([
      expect.stringMatching(/^host "app": .* call them: GET \/legacy\/:id\. /),
    ]);
  });
});
