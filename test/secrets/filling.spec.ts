import { command } from '../cli/command.js';
import { spawnHatchway, startHatchway } from '../support/index.js';
import { everythingStored, optionsFor, post, read, useRig, writesAt } from './rig.js';

const rig = useRig();
const VALUE = 'p@ss <w0rd> & "more"';
const base64 = (text: string) => Buffer.from(text).toString('base64');
const lastBody = (host = rig.home) => `${writesAt(host).at(-1)!.body}`;

test.each([
  [
    'JSON',
    (h) => ({ body: { a: [{ password: `<${h}>` }] } }),
    JSON.stringify({ a: [{ password: `<${VALUE}>` }] }),
  ],
  ['JSON as a string', (h) => ({ body: `{"password": "${h}"}` }), JSON.stringify({ password: VALUE })],
  [
    'a JSON Patch',
    (h) => ({ body: [{ op: 'add', path: '/a/password', value: h }] }),
    JSON.stringify([{ op: 'add', path: '/a/password', value: VALUE }]),
  ],
  [
    'an encoded form',
    (h) => ({ body: `u[password]=${h}&b=1`, contentType: 'application/x-www-form-urlencoded' }),
    `u[password]=${encodeURIComponent(VALUE)}&b=1`,
  ],
])('a handle goes back to its field in %s', async (_name, args, sent) => {
  expect((await rig.call(post('home', undefined, args(await rig.handleOf(VALUE))))).ok).toBe(true);
  expect(lastBody()).toBe(sent);
});

test('XML is escaped, plain text is not, and YAML text that it could break is refused', async () => {
  const handle = await rig.handleOf(VALUE);
  const as = (contentType: string) => ({
    host: 'away',
    operationId: 'POST /accepting',
    body: `<a>${handle}</a>`,
    contentType,
  });
  await rig.call(as('application/xml'));
  expect(lastBody(rig.away)).toBe('<a>p@ss &lt;w0rd&gt; &amp; &quot;more&quot;</a>');
  await rig.call(as('text/plain'));
  expect(lastBody(rig.away)).toBe(`<a>${VALUE}</a>`);
  expect((await rig.refusal(as('application/yaml'))).code).toBe('invalid_arguments');
});

test('elsewhere a person is asked, is told from where to where, and never sees the value', async () => {
  const call = post('away', { text: await rig.handleOf(VALUE) });
  rig.home.handler = () => Object.fromEntries([...'abcdef'].map((name) => [name, VALUE]));
  await rig.call(read());
  const { code, detail, approvalId } = await rig.refusal(call);
  expect(code).toBe('approval_required');
  expect(detail).toContain('from "password" in GET /users at home to "text" in the body at away');
  const shown = await rig.hatchway.admin('POST', `/admin/v1/approvals/${approvalId}/approve`, {});
  expect(shown.body.request.secrets).toEqual([
    {
      handle: call.body.text,
      from: { host: 'home', operationId: 'GET /users', field: 'password' },
      to: { host: 'away', in: 'body', field: 'text' },
    },
  ]);
  expect(shown.text).not.toContain('w0rd');
  expect(writesAt(rig.away)).toEqual([]);
  await rig.call(call);
  expect(JSON.parse(lastBody(rig.away))).toEqual({ text: VALUE });
  expect((await rig.refusal(call)).code).toBe('approval_required');
});

test('a handle is worthless to another task, agent or user, and once it has lapsed', async () => {
  const handle = await rig.handleOf(VALUE);
  const { binding } = rig.runner;
  const codeFor = async (runner, password = handle) =>
    (await runner.call('call_api', post('home', { password }))).body.code;
  for (const invented of ['hw-secret-0123456789abcdef', handle.slice(0, -1), 'hw-secret-unknown'])
    expect(await codeFor(rig.runner, invented)).toBe('unknown_secret');
  expect(await codeFor(await rig.hatchway.admit({ ...binding, taskId: 'other' }))).toBe('unknown_secret');
  expect(await codeFor(await rig.hatchway.admit({ ...binding, responsibleUserId: 'other' }))).toBe(
    'unknown_secret',
  );

  const age = (interval: string) =>
    rig.hatchway.sql(`UPDATE runner_secrets SET expires_at = expires_at - interval '${interval}'`);
  await age('23 hours');
  await rig.handleOf(VALUE);
  await age('23 hours');
  expect(await codeFor(rig.runner)).toBeUndefined();
  await age('1 hour');
  expect(await codeFor(rig.runner)).toBe('unknown_secret');
  await rig.handleOf(VALUE);

  const { companyId, taskId } = binding;
  await rig.hatchway.admin('PATCH', `/admin/v1/companies/${companyId}/tasks/${taskId}`, {
    assigneeAgentId: 'other',
  });
  expect(await codeFor(await rig.hatchway.admit({ ...binding, agentId: 'other' }))).toBe('unknown_secret');
  expect(writesAt(rig.home)).toHaveLength(1);
});

test('rules judge the value and not its handle', async () => {
  const password = await rig.handleOf('forbidden-place-9');
  const call = {
    host: 'home',
    operationId: 'POST /by/{password}/{other}',
    pathParams: { password, other: 'a' },
  };
  expect((await rig.refusal(call)).code).toBe('operation_denied');
});

test('a value that does not fit its place is refused without being quoted', async () => {
  const password = await rig.handleOf('two\nlines-Zx81');
  const refusal = await rig.refusal(post('home', {}, { headerParams: { password } }));
  expect(refusal.code).toBe('invalid_arguments');
  expect(JSON.stringify(refusal)).not.toContain('Zx81');
});

test('a handle is never stored at a host in place of its secret', async () => {
  const handle = await rig.handleOf(VALUE);
  for (const before of ['', 'a', 'ab'])
    expect((await rig.refusal(post('home', { password: base64(before + handle) }))).detail).toContain(
      'secrets.toBase64',
    );
  const hex = Buffer.from(handle).toString('hex');
  expect((await rig.refusal(post('home', { password: hex }))).code).toBe('invalid_arguments');
  rig.home.handler = () => ({ password: VALUE, bio: 'x'.repeat(30_000) });
  const { artifactId } = (await rig.call(read())).artifact;
  const upload = post('home', undefined, { files: [{ artifactId }], contentType: 'multipart/form-data' });
  expect((await rig.refusal(upload)).detail).toContain('A file holds');
  expect(writesAt(rig.home)).toEqual([]);
});

test('a read that carries a secret follows no redirect', async () => {
  const password = await rig.handleOf(VALUE);
  rig.answer(rig.home, 302, 'text/plain', '', { location: `/shown?p=${encodeURIComponent(VALUE)}` });
  const result = await rig.call(read('home', '/users', { query: { password } }));
  expect(result).toMatchObject({
    error: 'api_redirect_not_followed',
    headers: { location: `/shown?p=${password}` },
  });
});

test('a script changes the encoding of a secret that it cannot see', async () => {
  rig.home.handler = () => ({ password: 'café-Zx81', secret: base64('other-Zx82') });
  const { value } = await rig.script(`
    const { data } = await api.call(${JSON.stringify(read())});
    const body = { a: secrets.toBase64(data.password), b: secrets.fromBase64(data.secret) };
    await api.call({ host: 'away', operationId: 'POST /accepting', body });
    const fails = (change) => { try { change(); } catch (error) { return error.message; } };
    return [body.a, fails(() => secrets.fromBase64(data.password)), fails(() => secrets.toBase64('text'))];`);
  expect(JSON.parse(lastBody(rig.away))).toEqual({ a: base64('café-Zx81'), b: 'other-Zx82' });
  expect(value).toEqual([
    await rig.handleOf(base64('café-Zx81')),
    expect.stringContaining('not the base64'),
    expect.stringContaining('one whole handle'),
  ]);
});

test('two writes that differ only in a secret are different writes', async () => {
  const [first, second] = [await rig.handleOf('first-Zx81'), await rig.handleOf('second-Zx81')];
  rig.answer(rig.home, 500, 'text/plain', '');
  expect((await rig.call(post('home', { password: first }))).outcome).toBe('unknown');
  expect((await rig.refusal(post('home', { password: first }))).code).toBe('inspection_required');
  await rig.call(post('home', { password: second }));
  expect(writesAt(rig.home).map(({ body }) => JSON.parse(`${body}`).password)).toEqual([
    'first-Zx81',
    'second-Zx81',
  ]);
});

test('an admin sees a value, which is audited', async () => {
  const handle = await rig.handleOf(VALUE);
  expect(await command(rig.hatchway, ['secrets', 'show', handle])).toMatchObject({
    code: 0,
    stdout: `${VALUE}\n`,
  });
  const shown = await rig.hatchway.admin('POST', `/admin/v1/secrets/${handle}-base64/show`);
  expect(shown.body).toMatchObject({ value: base64(VALUE), origins: [{ host: 'home', field: 'password' }] });
  expect((await rig.runner.request('POST', `/admin/v1/secrets/${handle}/show`)).status).toBe(401);
  expect((await rig.hatchway.admin('POST', '/admin/v1/secrets/hw-secret-0123456789abcdef/show')).status).toBe(
    404,
  );
  const audit = await rig.hatchway.admin('GET', '/admin/v1/audit?action=admin.secret_shown');
  expect(audit.body.items.map((record) => record.handle).sort()).toEqual([handle, `${handle}-base64`]);
  expect(await everythingStored(rig.hatchway)).not.toContain('w0rd');
});

test('handles outlive a crash, a resumption and a new key, and another process knows their echoes', async () => {
  const options = optionsFor(rig);
  const first = await spawnHatchway(options);
  const runner = await first.admit();
  const code = `
    const { data } = await api.call(${JSON.stringify(read())});
    for (const n of [1, 2]) await api.call({ host: 'away', operationId: 'POST /accepting', body: { n, p: data.password } });
    return data.password;`;
  rig.home.handler = () => ({ password: VALUE });
  rig.away.handler = ({ body }, response) => (body.includes('"n":2') ? response.writeHead(422).end() : {});
  const { scriptId } = await runner.result('run_script', { code });
  await first.kill('SIGKILL');

  const keys = {
    HATCHWAY_SECRET_KEY: 'ab'.repeat(32),
    HATCHWAY_PREVIOUS_SECRET_KEY: '5e'.repeat(32),
  };
  expect((await command({ ...first, settings: rig.hatchway.settings }, ['rotate-key'], keys)).code).toBe(0);
  const env = { ...options.env, HATCHWAY_SECRET_KEY: keys.HATCHWAY_SECRET_KEY };
  const second = await startHatchway({ ...options, env, databaseUrl: first.databaseUrl });
  try {
    rig.away.handler = () => ({ note: VALUE });
    const { note } = (await runner.at(second).result('call_api', read('away'))).data;
    expect(await runner.at(second).result('run_script', { code, resume: scriptId })).toMatchObject({
      value: note,
      skippedWrites: 1,
    });
    expect(writesAt(rig.away).map(({ body }) => JSON.parse(`${body}`))).toEqual(
      [1, 2, 2].map((n) => ({ n, p: VALUE })),
    );
  } finally {
    await second.close();
  }
});
