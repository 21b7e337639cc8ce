import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { openTracker, useTracker } from './rig.js';

// `PLAN_CASES=2000 PLAN_SEED=7 npx jest plans/properties` tries many more. `PLAN_PATH` repeats one that failed.
const { PLAN_CASES = 12, PLAN_SEED = 23, PLAN_PATH: path } = process.env;
const MAX_ROUNDS = 40;

const rig = useTracker(
  { undo: true, rules: [{ match: 'WRITE /issues/**', approval: true }] },
  { limits: { requestsPerMinute: 1_000_000 } },
);

/** Each new issue and each message has a number of its own. A write that uses an issue's id also names its title. */
const PRELUDE = `
  let count = 0, made = { id: 1 }, title, edited = { revision: 1 };
  const tolerant = (call) => call.catch(() => ({ id: 1, revision: 0, size: 0 }));
  const read = (id) => tolerant(api.get('/issues/' + id));
  const edit = async (id, body) => void (edited = await tolerant(api.patch('/issues/' + id, body)));
  const create = async () => {
    const own = 'New ' + ++count;
    [made, title] = await api.post('/issues', { title: own }).then((issue) => [issue, own], () => [made, title]);
  };`;

const id = fc.integer({ min: 1, max: 3 });
const value = fc.oneof(
  fc.constantFrom('1', '2', 'Date.now()', 'Math.random()'),
  id.map((one) => `(await read(${one})).size ?? 0`),
);
const condition = fc.oneof(
  id.map((one) => `(await read(${one})).size % 2`),
  id.map((one) => `(await read(${one})).state === 'open'`),
  fc.constantFrom(
    'Date.now() % 2',
    'Date.now() - start > 40',
    'edited.revision === 2',
    `typeof made.id === 'number'`,
  ),
);
const { steps } = fc.letrec<{ steps: string; step: string }>((tie) => ({
  steps: fc.array(tie('step'), { minLength: 1, maxLength: 2 }).map((all) => all.join(';\n')),
  step: fc.oneof(
    { maxDepth: 1 },
    fc.oneof(
      fc.tuple(id, value).map(([one, size]) => `await edit(${one}, { size: ${size} })`),
      id.map((one) => `await edit(${one}, { state: 'closed' })`),
      id.map((one) => `await tolerant(api.delete('/issues/' + ${one}))`),
      id.map((one) => `await create(); await edit(${one}, { note: title, fields: made.id })`),
      fc.constantFrom(
        'await create()',
        `await edit(made.id, { note: title, state: 'closed' })`,
        `await api.post('/messages', { number: ++count })`,
        `for (const one of await api.get('/issues')) if (one.state === 'open') await edit(one.id, { state: 'stale' })`,
        'await sleep(5)',
      ),
    ),
    fc
      .tuple(condition, tie('steps'), tie('steps'))
      .map(([test, a, b]) => `if (${test}) { ${a} } else { ${b} }`),
  ),
}));
const script = fc
  .tuple(steps, steps, fc.option(fc.tuple(steps, steps), { freq: 2 }))
  .map(([first, last, both]) => {
    const together = both && `await Promise.all([${both.map((one) => `(async () => { ${one} })()`)}]);`;
    return `${PRELUDE} const start = Date.now();\n${first};\n${together ?? ''}\n${last};`;
  });

/** What somebody else does at the host. */
const change = fc.option(
  fc.tuple(
    id,
    fc.constantFrom(
      { size: 7 },
      { size: 8 },
      { state: 'urgent' },
      { state: 'open' },
      { title: 'Production' },
    ),
  ),
  { freq: 3 },
);
const round = fc.record({
  answer: fc.constantFrom('all', 'all', 'first', 'except', 'except', 'deny', 'withdraw'),
  pick: fc.nat(5),
  change,
});

const spent = () =>
  rig.hatchway.sql(
    `SELECT (SELECT count(*) FROM runner_receipts WHERE run_id = $1) AS receipts,
       (SELECT count(*) FROM runner_kept_writes WHERE run_id = $1) AS kept,
       (SELECT json_agg(json_build_array(id, state, uses, used, expires_at) ORDER BY seq) FROM runner_approvals WHERE run_id = $1) AS approvals`,
    [rig.runner.runId],
  );
const writeCount = () => rig.host.requests.filter(({ method }) => method !== 'GET').length;

async function expectPlanningToSpendNothing(code: string) {
  const before = [await spent(), writeCount()];
  const { state, message } = await rig.run(code, { plan: true, fresh: true }, null);
  expect([state, message]).toEqual(['planned', undefined]);
  expect([await spent(), writeCount()]).toEqual(before);
}

/** Judges each write as it reaches the host, by nothing but the items that the person saw and allowed. */
function watchHost(changes: ([number, object] | null)[], checksThings: boolean) {
  const { issues } = rig.tracker;
  const watch = { allowed: [], faults: [] as string[], matched: 0 };
  const ids = new Map<string, number>();
  const messages = new Set<number>();
  const isAsShown = (item, target: string, body: unknown) => {
    const madeId = String(ids.get(item.body?.note));
    const shownBody = JSON.stringify(item.body)?.replace(/"`id` of step \d+"/, madeId);
    return (
      item.target.replace(/\{`id` of step \d+\}/, madeId) === target && shownBody === JSON.stringify(body)
    );
  };
  const isThingAsShown = ({ subject, changes: shown = [] }, thing) =>
    !thing ||
    subject === undefined ||
    (subject === thing.title &&
      shown.every(({ field, from }) => /of step/.test(from) || isDeepStrictEqual(from, thing[field])));

  const { handler } = rig.host;
  rig.host.handler = async (request, response) => {
    const { method, url } = request;
    if (method === 'GET') return handler(request, response);
    const body = request.body.length > 0 ? JSON.parse(`${request.body}`) : undefined;
    if (url === '/messages') {
      if (messages.has(body.number)) watch.faults.push(`Message ${body.number} went twice`);
      messages.add(body.number);
    } else {
      const shown = watch.allowed.filter((item) => isAsShown(item, `${method} ${url}`, body));
      const item = shown.find((one) => !checksThings || isThingAsShown(one, issues[url.split('/')[2]]));
      if (!item)
        watch.faults.push(
          `${method} ${url} ${request.body} ${shown[0] ? 'met another thing' : 'was not allowed'}`,
        );
      watch.allowed = watch.allowed.filter((one) => one !== item);
      watch.matched++;
    }
    const answer = structuredClone(
      await handler(request, response).then((data) => (data === response ? undefined : data)),
    );
    if (method === 'POST' && url === '/issues')
      ids.set(body.title, Math.max(...Object.keys(issues).map(Number)));
    meddle(changes.shift());
    return answer;
  };
  return watch;
}

function meddle(one?: [number, object] | null) {
  if (one && rig.tracker.issues[one[0]]) Object.assign(rig.tracker.issues[one[0]], one[1]);
}

test('every held write that reaches the host was approved exactly as shown, and goes once', async () => {
  const seen = { writes: 0, askedAgain: 0 };
  const property = fc.asyncProperty(
    script,
    fc.array(round, { maxLength: 4 }),
    fc.array(change),
    async (code, rounds, changes) => {
      rig.tracker = openTracker(rig.host);
      rig.runner = await rig.hatchway.admit();
      // Between the last read of a thing and its write, only another write of the same script can come.
      const watch = watchHost([...changes], !code.includes('Promise.all'));
      await expectPlanningToSpendNothing(code);

      let result = await rig.run(code);
      for (let at = 0; result.state === 'waiting'; at++) {
        expect(at).toBeLessThan(MAX_ROUNDS);
        const { answer = 'all', pick = 0, change: meanwhile } = rounds[at] ?? {};
        const { approvalId } = result;
        const { items } = (await rig.approval(approvalId)).plan;
        const uses = answer === 'first' ? 1 + (pick % items.length) : items.length;
        const except = answer === 'except' && items.length > 1 ? [items[pick % items.length].step] : [];
        if (answer !== 'deny') expect((await rig.approve(approvalId, { uses, except })).status).toBe(200);
        if (answer === 'deny' || answer === 'withdraw') await rig.deny(approvalId);
        else watch.allowed.push(...items.slice(0, uses).filter(({ step }) => !except.includes(step)));
        meddle(meanwhile);
        if (at === 0) await expectPlanningToSpendNothing(code);
        result = await rig.run(code);
        seen.askedAgain += Number(result.state === 'waiting');
      }

      const sent = writeCount();
      if (sent > 0) expect(await rig.run(code)).toEqual(result);
      expect([watch.faults, writeCount(), result.state, result.message]).toEqual([
        [],
        sent,
        'completed',
        undefined,
      ]);
      seen.writes += watch.matched;
    },
  );
  await fc.assert(property, {
    seed: Number(PLAN_SEED),
    numRuns: Number(PLAN_CASES),
    path,
    endOnFailure: true,
  });
  expect(seen.writes).toBeGreaterThan(Number(PLAN_CASES));
  expect(seen.askedAgain).toBeGreaterThan(Number(PLAN_CASES) / 5);
}, 3_600_000);
