import { sandboxForFile } from './sandbox-driver.js';

const run = sandboxForFile();

describe('code as models send it', () => {
  // Each makes one call, whose answer is 3, so that a function which runs twice or never is noticed.
  const CALL = 'await api.call({ echo: "3" })';

  it.each([
    'return CALL',
    '```js\nreturn CALL;\n```',
    '\uFEFF\r\n```JavaScript\r\nreturn CALL; // done\r\n```\r\n',
    '```\nreturn `${CALL}` * 1\n```',
    '~~~ts\nreturn CALL\n~~~',
    '```js return CALL```',
    '```js\nreturn CALL',
    '#!/usr/bin/env node\n"use strict";\nreturn CALL',
    'const n = CALL; { const api = n; for (sleep of [1]); return api }',

    'async () => { return CALL; }',
    '// Count them.\n/* Twice. */\nasync () => { return CALL; }; // done',
    'async (api) => CALL;',
    'async ({ api }) => CALL',
    '// A comment\nasync function () {\n  return CALL;\n};',
    'const same = (n) => n;\nasync () => same(CALL)',
    'return async () => CALL',
    'async function count() {\n  return CALL;\n}',
    'const LIMIT = new Date(0);\nconst same = (n) => n, run = async () => same(CALL);',
    'function same(n) { return n; }\nasync function main() { return same(CALL); }',
    'console.log("start");\nconst main = async (extra = 0) => ({ main: CALL + extra }).main;\nfunction spare() {}',

    '(async () => { await sleep(1); return CALL; })();',
    'async function main() { return CALL; }\nawait main();',
    'async function main() { return CALL; } main()',
    'main();\nasync function main() { return CALL; }',
    'async function main() { return CALL; }\nmain().catch(console.error);',
    'async function main() { return CALL; }\ntry {\n  await main();\n} catch (error) {\n  console.log(error);\n}',
    'async function main() { return CALL; }\nconst result = await main()',
    'using nothing = null;\nreturn CALL',
    'async function three() { return CALL; }\nreturn three();',
    'const n = CALL\nn // the count',
    'const n = CALL; if (n > 5) "many"; else n;',
    'const n = CALL;\nasync function removeAll() { await api.call({}); }\nn',

    'export default async function () { return CALL; }',
    'export default async function run(api) { return CALL; }',
    'export default async () => CALL\nconst later = 1',
    'export default CALL;',
    'export const same = (n) => n;\nconst job = async () => same(CALL);\nfunction spare() {}\nexport default job;',
    'export async function main() { return CALL; }\nexport {};',
    'async function job() { return CALL; }\nfunction spare() {}\nexport { job as default };',
    'export default async function main() { return CALL; }\nawait main();',
    'module.exports = async function () { return CALL; };',
    'async function main() { return CALL; }\nmodule.exports = { main };',

    'const n: number = CALL;\nreturn n as number;',
    'interface A { n: number }\ntype B = A | null;\nenum E { One = 1 }\nconst b: B = { n: CALL } satisfies A;\nb!.n * E.One',
    'import type { Api } from "x";\nexport default async function main(api: Api): Promise<number> { return CALL; }',
    'async function (): Promise<number> { return CALL; }',
    'class Box<T> { constructor(private readonly n: T) {} get(): T { return this.n; } }\nnew Box<number>(CALL).get()',
    'return await api.call<any>({ echo: "3" })',
    'const [a, b, c] = [1, 2, 0];\nreturn a < b > (c) && CALL',
  ])('runs %j once', async (code) => {
    const { value, warnings, sent, message } = await run(code.replace('CALL', CALL));
    const calls = sent.filter(({ kind }) => kind === 'call').length;
    expect({ value, warnings, calls, message }).toEqual({ value: 3, warnings: [], calls: 1 });
  });

  it('takes a last block for an object where it can be one', async () => {
    expect((await run('const a = 1, b = 2;\n{ a, b }')).value).toEqual({ a: 1, b: 2 });
    expect((await run('const a = 1\n{\n  a: a,\n  b: 2,\n};')).value).toEqual({ a: 1, b: 2 });
  });

  it.each([
    ['interface A {\n  n: number;\n}\nconst a: A = {} as A;\na.b.c;', 'script_error', 5],
    ['```ts\nexport\ndefault async function (\n): Promise<void> {\n  null.x;\n}\n```', 'script_error', 5],
    ['enum E {\n  A,\n}\nconst a: number = 1;\nconst b = ;\nconst c = 1;', 'script_syntax_error', 5],
    ['const a: number = 1;\n\nconst a = 2;', 'script_syntax_error', 3],
    ['// One\r\nasync () => {\r\n  await api.call({ fail: "no" });\r\n}', 'script_error', 3],
    ['\nimport { readFile } from "node:fs";\nreadFile("a");', 'script_syntax_error', 2],
  ])('names the line that was sent, in %j', async (code, error, line) => {
    expect(await run(code)).toMatchObject({ error, line });
  });

  it('refuses code that is nested too deeply for a parser', async () => {
    expect((await run('('.repeat(60_000))).error).toMatch(/^script_(syntax_error|stack_limit)$/);
  });

  it.each([
    ['', /End it with "return"/],
    ['const n = 1;\nconsole.log(n);', /returned nothing and made no call/],
    ['async function list() { await api.call({}); }\nasync function drop() {}', /Nothing calls list or drop/],
  ])('warns that %j did nothing', async (code, warning) => {
    expect(await run(code)).toMatchObject({
      value: null,
      sent: [],
      warnings: [expect.stringMatching(warning)],
    });
  });

  it.each(['return null', 'const done = await api.call({});'])('does not warn of %j', async (code) => {
    expect((await run(code)).warnings).toEqual([]);
  });
});

describe('the short forms', () => {
  const argumentsOf = async (code: string, answers = Array(9).fill('{"data":1,"items":[]}')) =>
    (await run(code, { answers })).sent.map(({ json }) => JSON.parse(json));
  const page = (items, hasMore) => JSON.stringify({ items, hasMore });

  it('are calls with the method before the path', async () => {
    const code = `
      await api.get("/a", { n: 1 }); await api.post("/a", [1]); await api.put("/a", "text"); await api.delete("DELETE /a");
      const { patch, call, all } = api.host("b");
      await patch("/a", {}); await call({ operationId: "GET /a" }); await all("/a", new URLSearchParams("n=1&m=2&m=3"));`;
    expect(await argumentsOf(code)).toEqual([
      { operationId: 'GET /a', query: { n: 1 } },
      { operationId: 'POST /a', body: [1] },
      { operationId: 'PUT /a', body: 'text' },
      { operationId: 'DELETE /a' },
      { operationId: 'PATCH /a', body: {}, host: 'b' },
      { operationId: 'GET /a', host: 'b' },
      { operationId: 'GET /a', query: { n: '1', m: ['2', '3'] }, host: 'b' },
    ]);
  });

  it('send a query value that is undefined as null, and leave it out of a body', async () => {
    const code = `
      const fields = { owner: undefined, range: { from: undefined, to: new Date(0) } };
      await api.call({ operationId: "PATCH /a", query: fields, body: fields, select: undefined });
      await api.get("/a", fields);`;
    const to = '1970-01-01T00:00:00.000Z';
    expect(await argumentsOf(code)).toEqual([
      { operationId: 'PATCH /a', query: { owner: null, range: { from: null, to } }, body: { range: { to } } },
      { operationId: 'GET /a', query: { owner: null, range: { to } } },
    ]);
  });

  it.each([
    ['api.delete(`/a/${{}.id}`)', /"undefined" in place of a value/],
    ['api.call({ operationId: `DELETE /a?id=${{}.id}` })', /"undefined" in place of a value/],
    ['api.get(`/a?id=${sleep(1)}`)', /\[object Promise]/],
    ['api.post("/a", {}, { query: { force: true } })', /api.call takes more/],
    ['api.get({ operationId: "GET /a" })', /Pass a path/],
    ['api.host("a").call({ host: "b" })', /leave "host" out/],
    ['api.post("/a", { file: Buffer.from("a") })', /"file" is bytes/],
    ['api.post("/a", { due: new Date("soon") })', /"due" is an invalid date/],
  ])('send nothing for %s', async (code, message) => {
    expect(await run(`\nawait ${code}`)).toMatchObject({
      line: 2,
      sent: [],
      message: expect.stringMatching(message),
    });
  });

  it('do not take an artifact for an empty answer, nor a write that got one for a failure', async () => {
    const answers = ['{"ok":true,"artifact":{}}'];
    expect((await run('await api.get("/a")', { answers })).message).toMatch(
      /api.call gives it as an artifact/,
    );
    expect(await run('await api.post("/a"); return 1', { answers })).toMatchObject({
      value: 1,
      warnings: [expect.stringContaining('artifact')],
    });
  });

  it.each([
    'return api.all("/a")',
    'return Array.fromAsync(api.items("/a"))',
    'const items = api.items({}); return (await Promise.all([1, 2, 3, 4].map(() => items.next()))).flatMap(({ value, done }) => done ? [] : [value])',
  ])('give the items of every page in order, in %s', async (code) => {
    const { value, sent } = await run(code, {
      answers: [page([1, [2]], true), page([], true), page([3], false)],
    });
    expect([value, sent.map(({ walkId }) => walkId)]).toEqual([
      [1, [2], 3],
      [1, 1, 1],
    ]);
  });

  it('fetch no page after a loop has ended', async () => {
    const code = 'const items = api.items({}); for await (const item of items) break; return items.next();';
    expect(await run(code, { answers: [page([1, 2], true)] })).toMatchObject({
      value: { done: true },
      sent: [{}],
    });
  });
});
