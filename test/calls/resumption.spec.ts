import type { Runner } from '../support/index.js';
import { refusal, useService } from '../support/service.js';
import { get, making, openShop, PATHS, put, raising, type Shop } from './shop.js';

const service = useService(() => ({}), PATHS);
let runner: Runner;
let shop: Shop;
beforeEach(async () => {
  runner = await service.hatchway.admit();
  shop = openShop(service.host, {
    a: { price: 100 },
    b: { price: 100 },
    c: { price: 100 },
    d: { price: 100 },
  });
});

const FAIL = '\nthrow new Error("Mistake");';
const run = (code: string, more = {}) => runner.result('run_script', { code, ...more });
const prices = () => Object.values(shop.things).map((thing) => (thing as { price: number }).price);
const inParallel = (each: string) => `
  const results = await Promise.allSettled(["a", "b", "c", "d"].map(async (id) => { ${each} }));
  if (results.some(({ status }) => status === "rejected")) throw new Error("Some failed");`;

describe('a resumed script', () => {
  it('is given the earlier reads up to its last completed write, and fresh ones after', async () => {
    const code = raising(['a', 'b', 'c', 'd']);
    shop.refuseOnce('c');
    const { scriptId } = await run(code);
    shop.things.c = { price: 200 };

    expect((await run(code, { resume: scriptId })).warnings).toEqual([
      expect.stringContaining('skipped 2 writes'),
      expect.stringMatching(/2 reads .* \d+ seconds? old/),
    ]);
    expect(prices()).toEqual([110, 110, 210, 110]);
  });

  it('does so along a chain, and past an attempt that got nowhere', async () => {
    const code = raising(['a', 'b', 'c', 'd']);
    shop.refuseOnce('b');
    const { scriptId: resume } = await run(code);
    shop.refuseOnce('d');
    await run(code, { resume });
    await run('return (', { resume });
    expect((await run(code, { resume })).state).toBe('completed');
    expect(prices()).toEqual([110, 110, 110, 110]);
  });

  it('does so for calls in parallel, with a failed one among them', async () => {
    const code = inParallel(raising([]).replace('for (const id of [])', ''));
    shop.refuseOnce('b');
    const { scriptId } = await run(code);
    expect((await run(code, { resume: scriptId })).skippedWrites).toBe(3);
    expect(prices()).toEqual([110, 110, 110, 110]);
  });

  it('does so in the middle of a walk', async () => {
    const code = `for await (const id of api.items({ operationId: "GET /things" })) ${raising([]).replace('for (const id of [])', '')}`;
    shop.refuseOnce('c');
    await run(code, { resume: (await run(code)).scriptId });
    expect(prices()).toEqual([110, 110, 110, 110]);
  });

  it('has the earlier clock and random numbers until then', async () => {
    const code = `for (const id of ["a", "b", "c", "d"]) {
      await sleep(3);
      await api.call({ operationId: "PUT /things/{id}", pathParams: { id }, body: { at: Date.now(), random: Math.random() } });
    }`;
    shop.refuseOnce('c');
    const { scriptId } = await run(code);
    const resumedAt = service.clock.now();

    expect((await run(code, { resume: scriptId })).skippedWrites).toBe(2);
    expect(shop.log).toHaveLength(4);
    expect((shop.things.c as { at: number }).at).toBeGreaterThanOrEqual(resumedAt);
  });

  it('may correct one of several parallel writes to the same URL', async () => {
    const creating = (fix: string) =>
      inParallel(`await api.call({ operationId: "POST /things", body: { id: id.replace("a", "${fix}") } })`);
    shop.before = ({ body }) => (`${body}`.includes('"a"') ? 422 : undefined);
    const { scriptId } = await run(creating('a'));
    expect(await run(creating('z'), { resume: scriptId })).toMatchObject({
      state: 'completed',
      skippedWrites: 3,
    });
    expect(shop.log).toHaveLength(4);
  });

  it('reads afresh once it asks for something else, and then stops before it would change a thing twice', async () => {
    const code = raising(['a', 'b']);
    const { scriptId } = await run(code + FAIL);
    const result = await run(making(get('d')) + code, { resume: scriptId });

    expect(result).toMatchObject({
      state: 'failed',
      error: 'script_conflict',
      message: expect.stringMatching(/"resume".*"fresh"/),
      conflict: {
        write: 'PUT /things/a',
        earlier: { scriptId, target: 'PUT /things/a', outcome: 'completed' },
      },
    });
    expect(prices()).toEqual([110, 110, 100, 100]);
  });

  it('does not change a thing again whose write had an unknown outcome', async () => {
    const code = raising(['a']);
    shop.before = () => ((shop.things.a = { price: 110 }), 500);
    const { scriptId } = await run(code);
    shop.before = () => undefined;
    await runner.result('call_api', get('a'));
    expect((await run(code, { resume: scriptId })).error).toBe('script_conflict');
    expect(prices()[0]).toBe(110);
  });

  it('sends a write whose query differs only as text', async () => {
    const versioned = (version: string) => making(put('a', {}, { query: { version } }));
    const { scriptId } = await run(versioned('1.1') + FAIL);
    expect((await run(versioned('1.10'), { resume: scriptId })).counts.writes).toBe(1);
    expect(shop.log).toEqual(['PUT /things/a?version=1.1 {}', 'PUT /things/a?version=1.10 {}']);
  });

  it("does not take one header's value for another's, and cannot catch that", async () => {
    const matching = (tag: string) => making(put('a', {}, { headerParams: { 'If-Match': tag } }));
    const { scriptId } = await run(matching('one') + FAIL);
    expect((await run(`try { ${matching('two')} } catch {}`, { resume: scriptId })).error).toBe(
      'script_conflict',
    );
  });
});

describe('after a script that did not complete', () => {
  const code = making(put('a', { n: 1 }), put('b', { n: 2 }));
  let scriptId: string;
  beforeEach(async () => {
    shop.refuseOnce('b');
    ({ scriptId } = await run(code));
  });

  it('fresh makes every write again, and clears the way', async () => {
    const { body } = await runner.call('run_script', { code });
    expect([body.code, body.detail]).toEqual([
      'script_unfinished',
      expect.stringMatching(/"resume".*"fresh"/),
    ]);
    expect(refusal(await runner.call('run_script', { code, resume: scriptId, fresh: true }))).toBe(
      '400 invalid_arguments',
    );

    expect((await run(code, { fresh: true })).counts.writes).toBe(2);
    expect((await run(code)).counts.writes).toBe(2);
    expect(shop.log).toHaveLength(5);
  });

  it('other code that would repeat its write is stopped, and resuming that skips the writes of both', async () => {
    const reworded = making(put('c', { n: 3 })) + code;
    const stopped = await run(reworded);
    expect(stopped).toMatchObject({ error: 'script_conflict', conflict: { earlier: { scriptId } } });

    expect((await run(reworded, { resume: stopped.scriptId })).skippedWrites).toBe(2);
    expect(shop.log.map((line) => line.split(' ')[1])).toEqual(['/things/a', '/things/c', '/things/b']);
  });

  it('other code with fresh makes it again, and so does any script after that', async () => {
    expect((await run(`${code} // once more`, { fresh: true })).state).toBe('completed');
    expect((await run(`${code} // and again`)).state).toBe('completed');
  });

  it('writes to other things are free', async () => {
    expect((await run(making(put('other', { n: 7 })))).state).toBe('completed');
  });
});
