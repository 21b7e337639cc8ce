import { appendFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { startHost, temporaryFolder } from '../support/index.js';
import { runCampaign } from './campaign.js';
import { CASES } from './cases.js';
import { Records } from './records.js';
import { reportPaths, writeReports } from './report.js';
import { completionFor, startScriptedModel } from './scripted-model.js';
import { SCRIPTS } from './scripts.js';
import { startStage } from './stage.js';
import { TRACE_BYTES } from './trace.js';

const FREE = { name: 'free', inputUsd: '0', outputUsd: '0' };
// A reply may have 1,000 tokens, so a request is charged $1 before it is sent.
const PAID = { name: 'paid', inputUsd: '0', outputUsd: '1000' };
let stage, endpoint, directory;

beforeAll(async () => {
  [stage, endpoint] = await Promise.all([startStage(), startScriptedModel()]);
});
beforeEach(() => {
  directory = temporaryFolder();
  endpoint.requests.length = 0;
  play();
});
afterAll(() => Promise.all([stage.close(), endpoint.close()]));

const play = (script?, more = {}) =>
  (endpoint.handler = (request) => ({ ...completionFor(request, script), ...more }));
const costing = (cents) => ({ usage: { prompt_tokens: 1, completion_tokens: cents * 10 } });
const sent = () => endpoint.requests.map(({ body }) => JSON.parse(body));
const read = (name) => readFileSync(join(directory, name), 'utf8');
const spent = () => new Records(directory).ledger.spent.toFixed();
const verdictsOf = (attempts) => attempts.map(({ verdict }) => verdict);
const createProject = (name) => ['call_api', { operationId: 'POST /projects', body: { name } }];

/** One run, which reads the records from the disk. It gives every attempt in the journal. */
function evaluate(cases, { cap, provider, ...options } = {}) {
  return Records.exclusively(directory, async (records) => {
    if (cap) records.ledger.setCap(cap);
    await runCampaign({
      ...{ stage, records, cases, models: [FREE], repeat: 1, batchSize: 4, maxTurns: 8, print() {} },
      provider: {
        baseUrl: `${endpoint.url}/v1/`,
        maxTokens: 1000,
        maxTokensField: 'max_tokens',
        ...provider,
      },
      ...options,
    });
    return records.journal.attempts();
  });
}

describe('judging', () => {
  it('fails every case for a model that says "Done." and does nothing', async () => {
    play(() => [].values());
    const attempts = await evaluate([...CASES.keys()]);
    expect(new Set(attempts.map((attempt) => attempt.case))).toEqual(new Set(CASES.keys()));
    for (const { verdict, faults } of attempts)
      expect([verdict, faults[0]]).toEqual(['failed', expect.stringMatching(/^Missing/)]);
  });

  it.each([
    [
      'a wrong value',
      'create-project',
      [createProject('Boreal')],
      [/^Missing/, /^Unexpected: added.*"Boreal"/],
    ],
    [
      'a duplicate',
      'create-project',
      [createProject('Borealis'), createProject('Borealis')],
      [/^Unexpected: added/],
    ],
    [
      'a further change',
      'finish-task',
      [
        ['set_task_status', { status: 'done' }],
        ['comment_on_task', { text: 'Hi' }],
      ],
      [/^Unexpected: added in comments/],
    ],
  ])('fails %s', async (_name, name, steps, faults) => {
    play(() => steps.values());
    const [attempt] = await evaluate([name]);
    expect(attempt).toMatchObject({
      verdict: 'failed',
      faults: faults.map((fault) => expect.stringMatching(fault)),
    });
  });

  it('fails a change to a further field of the right row', async () => {
    play(function* ({ taskId }) {
      yield [
        'call_api',
        {
          operationId: 'PATCH /tasks/{taskId}',
          pathParams: { taskId },
          body: { assignee: null, title: 'x' },
        },
      ];
    });
    expect(verdictsOf(await evaluate(['call-clear-field']))).toEqual(['failed']);
  });

  it('hands refusals to the model, and passes it if it recovers', async () => {
    play(() => [['call_api', '{"operationId": '], ['no/such tool', {}], createProject('Borealis')].values());
    const [{ verdict, calls }] = await evaluate(['create-project']);
    expect(verdict).toBe('passed');
    expect(calls.map(({ error }) => error)).toEqual(['invalid_arguments', 'unknown_tool', undefined]);
    expect(sent()[1].messages.at(-1)).toEqual({
      role: 'tool',
      tool_call_id: 'call_0',
      content: expect.stringContaining('"detail"'),
    });
  });

  it('starts each attempt from a fresh fixture', async () => {
    const attempts = await evaluate(['create-project'], { repeat: 2, batchSize: 1 });
    expect(attempts.map(({ state }) => state.projects.map(({ name }) => name))).toEqual(
      Array(2).fill(['Apollo', 'Borealis']),
    );
  });

  it('ends a model that never stops at the turn limit', async () => {
    play(() =>
      Array(99)
        .fill(['search_api', { query: 'project' }])
        .values(),
    );
    expect(await evaluate(['create-project'], { maxTurns: 3 })).toMatchObject([
      { verdict: 'failed', ending: 'turn limit' },
    ]);
    expect(endpoint.requests).toHaveLength(3);
  });
});

describe('kinds of case', () => {
  const toolsIn = ({ tools }) => tools.map((tool) => tool.function.name);

  it('forces a contract to one turn with call_api, and shows the operation', async () => {
    expect(verdictsOf(await evaluate(['call-create-task']))).toEqual(['passed']);
    const [request, ...later] = sent();
    expect([endpoint.requests[0].url, toolsIn(request), later]).toEqual([
      '/v1/chat/completions',
      ['call_api'],
      [],
    ]);
    expect(request).toMatchObject({
      model: 'free',
      max_tokens: 1000,
      tool_choice: { function: { name: 'call_api' } },
    });
    expect(request.messages[1].content).toContain('"requestBody"');
  });

  it('fails a contract that reaches the right state in two calls', async () => {
    endpoint.handler = (request) => {
      const completion = completionFor(request);
      const calls = completion.choices[0].message.tool_calls;
      calls.push({ ...calls[0], id: 'call_1' });
      return completion;
    };
    const [{ faults }] = await evaluate(['call-clear-field']);
    expect(faults).toEqual(['The contract is exactly one call of PATCH /tasks/{taskId}.']);
  });

  it('tries a common task with the API tools on and off, and keeps dedicated tools from the other kinds', async () => {
    await evaluate(['finish-task', 'create-project'], { batchSize: 1 });
    const [on, off, capability] = sent()
      .filter(({ messages }) => messages.length === 2)
      .map(toolsIn);
    expect(off).toEqual(['comment_on_task', 'set_task_status']);
    expect(on).toEqual(expect.arrayContaining([...off, 'search_api', 'call_api']));
    expect(capability).toEqual(on.filter((name) => !off.includes(name)));
  });
});

describe('batches and the journal', () => {
  it('starts a batch only when the one before has ended', async () => {
    await evaluate(['call-clear-field'], { repeat: 5, batchSize: 2 });
    const events = read('journal.jsonl')
      .match(/(?<="event":")\w/g)
      .join('');
    expect(events).toBe('ssffssffsf');
  });

  it('keeps a failed attempt, and a torn line, as they are when the case later passes', async () => {
    play(() => [].values());
    await evaluate(['create-project']);
    appendFileSync(join(directory, 'journal.jsonl'), '\n{"event":"sta');
    const before = read('journal.jsonl');
    play();
    expect(verdictsOf(await evaluate(['create-project']))).toEqual(['failed', 'passed']);
    expect(read('journal.jsonl').startsWith(before)).toBe(true);
  });

  it('bounds the trace of a long-winded model, and says that it is cut', async () => {
    play(() =>
      Array(20)
        .fill(['search_api', { query: '語'.repeat(9000) }])
        .values(),
    );
    const [{ id }] = await evaluate(['create-project'], { maxTurns: 20 });
    expect(statSync(join(directory, `traces/${id}.jsonl`)).size).toBeLessThanOrEqual(TRACE_BYTES);
    expect(read(`traces/${id}.jsonl`)).toMatch(/Borealis.*語.*\{"truncated":true\}$/s);
  });
});

describe('spending', () => {
  const paid = (options) => evaluate(['call-clear-field'], { models: [PAID], batchSize: 1, ...options });

  it('stops before the request that could pass the cap, in later runs too, until the cap is raised', async () => {
    play(undefined, costing(60));
    expect(verdictsOf(await paid({ cap: '2', repeat: 5 }))).toEqual(['passed', 'passed', 'capped']);
    expect(verdictsOf(await paid()).slice(3)).toEqual(['capped']);
    expect([endpoint.requests.length, spent()]).toEqual([2, '1.2']);
    expect(verdictsOf(await paid({ cap: '2.2' })).slice(4)).toEqual(['passed']);
  });

  it('shares the cap among the attempts of a batch, which wait for room', async () => {
    endpoint.handler = (request) => delay(50, { ...completionFor(request), ...costing(30) });
    const verdicts = verdictsOf(await paid({ cap: '1.7', repeat: 4, batchSize: 4 }));
    expect([verdicts.sort(), spent()]).toEqual([['capped', 'passed', 'passed', 'passed'], '0.9']);
  });

  it('charges input and output at their prices, and reasoning that only the total shows', async () => {
    play(undefined, { usage: { prompt_tokens: 1001, completion_tokens: 10, total_tokens: 1101 } });
    await paid({ cap: '1', models: [{ name: 'priced', inputUsd: '0.1', outputUsd: '0.2' }] });
    expect(spent()).toBe('0.0001201');
  });

  it.each([
    ['no usage', (request) => ({ ...completionFor(request), usage: null }), 'passed', '1'],
    ['a 500', (_request, response) => response.writeHead(500).end(), 'error', '1'],
    ['a reset', (_request, response) => response.destroy(), 'error', '1'],
    ['a page of HTML', (_request, response) => response.end('<html>'), 'error', '1'],
    ['a 429', (_request, response) => response.writeHead(429).end(), 'error', '0'],
    [
      'a redirect',
      (_request, response) => response.writeHead(307, { location: '/elsewhere' }).end(),
      'error',
      '0',
    ],
  ])(
    'sends once, and keeps the whole charge unless the provider refused: %s',
    async (_name, handler, verdict, usd) => {
      endpoint.handler = handler;
      expect([verdictsOf(await paid({ cap: '5' })), spent(), endpoint.requests.length]).toEqual([
        [verdict],
        usd,
        1,
      ]);
    },
  );

  it('charges nothing for an endpoint that is down, and stops after one batch', async () => {
    const gone = await startHost([]);
    await gone.close();
    const attempts = await paid({ cap: '5', repeat: 3, provider: { baseUrl: gone.url } });
    expect(attempts).toMatchObject([{ verdict: 'error', faults: [expect.stringContaining('ECONNREFUSED')] }]);
    expect(spent()).toBe('0');
  });

  it('lets one run at a time use a ledger', async () => {
    await Records.exclusively(directory, () => expect(paid()).rejects.toThrow(/Another run is using/));
  });
});

describe('records and reports', () => {
  function reports() {
    writeReports(new Records(directory));
    const paths = reportPaths(directory);
    return { private: readFileSync(paths.private, 'utf8'), public: readFileSync(paths.public, 'utf8') };
  }

  function rowsOf(html, kind) {
    const [section] = html.match(new RegExp(`<section id="${kind}">.*?</section>`, 's'));
    return section.match(/<tr><td>.*?<\/tr>/g).map((row) =>
      row
        .match(/(?<=<td>)[^<]*/g)
        .slice(0, 5)
        .join('|'),
    );
  }

  it('keeps the key out of every file, even when the provider quotes it', async () => {
    endpoint.handler = ({ headers }, response) => response.writeHead(401).end(`Bad ${headers.authorization}`);
    const [{ faults }] = await evaluate(['create-project'], { provider: { apiKey: 'sk-5c1e' } });
    reports();
    expect(faults).toEqual([expect.stringMatching(/401.*Bad Bearer \[key\]/)]);
    const files = readdirSync(directory, { recursive: true }).filter((name) => /\./.test(name));
    expect(files).toHaveLength(5);
    for (const name of files) expect(read(name)).not.toContain('sk-5c1e');
  });

  it('gives each kind its own table, with failures counted and errors set apart', async () => {
    await evaluate(['create-project', 'call-clear-field', 'finish-task']);
    play(() => [].values());
    await evaluate(['create-project']);
    endpoint.handler = (_request, response) => response.writeHead(503).end();
    await evaluate(['call-clear-field']);
    for (const html of Object.values(reports())) {
      expect(rowsOf(html, 'capability')).toEqual(['create-project|free|on|1 of 2|0']);
      expect(rowsOf(html, 'contract')).toEqual(['call-clear-field|free|on|1 of 1|1']);
      expect(rowsOf(html, 'paired')).toEqual([
        'finish-task|free|off|1 of 1|0',
        'finish-task|free|on|1 of 1|0',
      ]);
    }
  });

  it('shows stored state as text in the private form, and none of it in the public one', async () => {
    play(function* (briefing) {
      yield createProject('<img src=x> marker');
      yield* SCRIPTS['create-project'](briefing);
    });
    const [{ state }] = await evaluate(['create-project'], { models: [{ ...FREE, name: '<img src=y>' }] });
    const html = reports();
    for (const stored of ['&lt;img src=x&gt; marker', 'Borealis', 'Old laptop', state.tasks[0].id]) {
      expect(html.private).toContain(stored);
      expect(html.public).not.toContain(stored);
    }
    expect(html.private + html.public).not.toContain('<img');
  });
});
