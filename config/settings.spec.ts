import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../test/support/database.js';
import { GIB, resolveSettings, settingsFromFile, StartError } from './index.js';

const SAMPLE = readFileSync('config/hatchway.sample.yaml', 'utf8');
const ENV = {
  DATABASE_URL: 'postgres://db/hatchway',
  HATCHWAY_ADMIN_TOKEN: 'admin',
  HATCHWAY_SECRET_KEY: 'ab'.repeat(32),
  TRACKER_TOKEN: 'hunter2',
};
const folder = temporaryFolder();
const file = join(folder, 'hatchway.yaml');

function settingsOf(content: string | Buffer, env = {}) {
  writeFileSync(file, content);
  return resolveSettings(settingsFromFile(file), { ...ENV, ...env });
}

function messageFor(content: string | Buffer, env = {}) {
  try {
    settingsOf(content, env);
  } catch (error) {
    expect(error).toBeInstanceOf(StartError);
    expect((error as Error).message).not.toMatch(/hunter2|\n/);
    return (error as Error).message.replace(file, 'FILE');
  }
  throw new Error('The settings were accepted');
}

test('the sample resolves, with paths relative to the file and secrets from the environment', () => {
  expect(settingsOf(SAMPLE)).toMatchObject({
    listen: { host: '127.0.0.1', port: 3000 },
    hosts: [{ openapi: join(folder, 'tracker.yaml'), auth: { type: 'bearer', token: 'hunter2' } }],
    limits: settingsOf('').limits,
    warnings: [],
  });
});

test.each([
  ['a byte order mark', `\ufeff${SAMPLE}`],
  ['CRLF', SAMPLE.replaceAll('\n', '\r\n')],
  ['blank lines and document markers', `\n\n---\n${SAMPLE.replaceAll('\n', '\n\n')}\n---\n`],
  [
    'keys in another case',
    SAMPLE.replace('baseUrl', 'baseURL').replace('hosts', 'Hosts').replace('bearer', 'Bearer'),
  ],
  ['a trailing slash', SAMPLE.replace('/v1', '/v1/')],
])('a file with %s reads like a clean one', (_name, content) => {
  expect(settingsOf(content)).toEqual(settingsOf(SAMPLE));
});

const host = (fields: string) => `hosts:\n  - { name: a, openapi: a.yaml, ${fields} }`;
const aliasBomb = Array.from(
  { length: 12 },
  (_, n) => `k${n}: &k${n} [${Array(9).fill(n ? `*k${n - 1}` : 1)}]`,
);

test.each([
  ['hosts: [', /^FILE: line \d+: .* Correct the YAML/],
  ['hosts:\n\t- name: hunter2', /^FILE: line 2: /],
  ['```yaml\nlimits: {}\n```', /^FILE: line 1 starts with a Markdown code fence/],
  ['// Ours\n{\n  "limits": {}\n}', /^FILE: line 1 is a comment/],
  ['hosts:\n  - name:\u00a0hunter2\n    openapi: a.yaml', /^FILE: line 2 has a no-break space/],
  ['- a', /^FILE: the top level must be a mapping/],
  ['limits: {}\nlimits: {}', /^FILE: line 2: duplicated/],
  ['host: []', /^FILE: .*key "host".*hosts/],
  ['limits: {}\n---\nhosts: []', /several YAML documents/],
  [aliasBomb.join('\n'), /aliases are expanded/],
  [Buffer.from('\ufeffhosts: []', 'utf16le'), /^FILE: is not UTF-8 text. Save it as UTF-8.$/],
  [
    host('baseUrl: "http://me:hunter2@example.com"'),
    /^FILE: hosts\[0\].baseUrl must be .* no user name or password/,
  ],
  [host('auth: { type: bearer, token: hunter2 }'), /^FILE: hosts\[0\].auth.*key "token".*tokenEnv/],
  [host('auth: { type: bearer, tokenEnv: hunter2 }'), /tokenEnv names a variable, which is not set/],
  [host('auth: { type: bearer, tokenEnv: NO_SUCH }'), /tokenEnv names NO_SUCH, which is not set/],
  [host('auth: { type: digest }'), /auth.type must be one of: none, bearer/],
  [host('auth: [{ type: run-token }, { type: digest }]'), /auth\[1\].type must be one of/],
  [
    host('auth: [{ type: run-token }, { type: run-token }]'),
    /two entries that fill the header authorization/,
  ],
  [host('timeoutSeconds: 601'), /timeoutSeconds must be a whole number from 1 to 600/],
  [host('proxy: "http://me:hunter2@proxy"'), /proxy must be .* proxyAuthEnv/],
  [host('proxyAuthEnv: TRACKER_TOKEN'), /proxyAuthEnv has no use without proxy/],
  [host('proxy: "http://proxy", proxyAuthEnv: TRACKER_TOKEN'), /Set it to user:password/],
  [host('tls: { caFile: hunter2 }'), /tls.caFile cannot be read \(ENOENT\)/],
  [host('tls: { certFile: a.crt }'), /tls needs certFile and keyFile together/],
  [host('followRedirects: ["https://*"]'), /followRedirects\[0\] must be self or an origin/],
  [host('followRedirects: ["https://example.net/files"]'), /followRedirects\[0\] must be self or an origin/],
  [host('companies: '), /companies must be a list/],
  [host('rules: [{ match: /items }]'), /rules\[0\].match must be a method/],
  [
    host('headers: { X-Version: 2026-01-01 }'),
    /headers.X-Version must be text; put a number or a date in quotes/,
  ],
  ['hosts: [{ name: a }, { name: a }]', /hosts\[1\].name "a" is used twice/],
  ['limits: { smallCaptureBytes: 8388609 }', /smallCaptureBytes must be a whole number from 0 to 8388608/],
])('the bad file %# is refused in one line that names the key and holds no secret', (content, message) => {
  expect(messageFor(content)).toMatch(message);
});

test.each([
  [{ PORT: '80a' }, /^PORT /],
  [{ DATABASE_URL: 'mysql://me:hunter2@db' }, /^DATABASE_URL /],
  [{ HATCHWAY_ADMIN_TOKEN: undefined }, /^HATCHWAY_ADMIN_TOKEN must be set when DATABASE_URL is/],
  [{ HATCHWAY_SECRET_KEY: 'hunter2' }, /^HATCHWAY_SECRET_KEY must be 32 bytes/],
  [{ TRACKER_TOKEN: 'hunter2\nx: y' }, /TRACKER_TOKEN, whose value cannot go in a header/],
])('the environment %j is refused by name', (env, message) => {
  expect(messageFor(SAMPLE, env)).toMatch(message);
});

test('a limit may be in quotes', () => {
  expect(settingsOf('limits: { receiptsPerRun: "64" }').limits.receiptsPerRun).toBe(64);
});

test('the secret key may be hex or base64', () => {
  const base64 = Buffer.from(ENV.HATCHWAY_SECRET_KEY, 'hex').toString('base64');
  expect(settingsOf('', { HATCHWAY_SECRET_KEY: base64 }).secretKey).toEqual(settingsOf('').secretKey);
});

test.each([
  [undefined, 20 * GIB, 0],
  [String(GIB), GIB, 0],
  ...['0', '', String(GIB - 1), '1e10', '9007199254740993', '2 GiB'].map((value) => [value, 20 * GIB, 1]),
])('a company quota of %j means %i bytes, with %i warnings', (value, bytes, warnings) => {
  const settings = settingsOf('', { PAPERCLIP_RUNNER_API_COMPANY_CAPTURE_MAX_BYTES: value });
  expect([settings.limits.companyCaptureBytes, settings.warnings.length]).toEqual([bytes, warnings]);
});
