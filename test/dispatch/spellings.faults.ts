import fc from 'fast-check';
import type { Runner } from '../support/index.js';
import { useService } from '../support/service.js';

const SEED = 20_270_104;
const OPERATIONS = [
  'GET /repos/{owner}/{repo}',
  'PUT /repos/{owner}/{repo}',
  'DELETE /repos/{owner}/{repo}',
  'GET /users/{id}',
  'GET /users/export',
  'GET /tree/{rest+}',
  'GET /companies/{companyId}/notes/{id}',
];
const rules = [
  { match: '* /repos/acme/prod', deny: true },
  { match: '* /**', when: { 'query.sudo': '*' }, deny: true },
  { match: 'PUT /repos/acme/*', approval: true },
  { match: 'GET /users/export', redact: ['phone'] },
  { match: 'GET /tree/prod/**', redact: ['phone'] },
  { match: '* /internal/**', deny: true, optional: true },
  { match: 'GET /people/*', redact: ['phone'], optional: true },
];
const service = useService(
  ({ settings, url }) => ({
    limits: { requestsPerMinute: 100_000, receiptsPerRun: 100_000 },
    hosts: [
      { ...settings, baseUrl: `${url}/v1`, rules },
      { ...settings, name: 'open', baseUrl: `${url}/v1`, rules, undocumented: 'all' },
    ],
  }),
  OPERATIONS,
);
beforeEach(() => void (service.host.handler = () => ({ phone: '555' })));

const pieces = (choices: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...choices), { minLength: 1, maxLength }).map((chosen) => chosen.join(''));
const word = fc.constantFrom('acme', 'ACME', 'prod', 'Prod', 'export', 'sudo', '7');
const text = fc.oneof(
  { arbitrary: word, weight: 2 },
  pieces([...'a./\\?#&=;+, {}%é😀\n', '..', '%2e', '%2F', 'prod', 'export'], 3),
);

/** Percent-encodes what has to be, and any other character if the dice say so, in either case. */
function encoded(value: string, dice: number[], mustEncode: RegExp): string {
  return [...value]
    .map((character, at) => {
      const die = dice[at % dice.length];
      if (die > 1 && !mustEncode.test(character)) return character;
      const escapes = Buffer.from(character).toString('hex').replace(/../g, '%$&');
      return die === 0 ? escapes : escapes.toUpperCase();
    })
    .join('');
}
const dice = fc.array(fc.nat(5), { minLength: 1, maxLength: 7 });

/** All that the host and the caller see of a call. */
async function observe(run: Runner, args: object) {
  const { requests } = service.host;
  requests.length = 0;
  const { body } = await run.call('call_api', args);
  // A held write's thing is read for its preview.
  const own = body.approvalId ? requests.filter(({ method }) => method !== 'GET') : requests;
  const sent = own.map(({ method, url, headers, body }) => ({ method, url, headers, body: `${body}` }));
  return { sent, code: body.code, approvalId: body.approvalId, data: body.result?.data };
}

test('a concrete path, in any encoding, is sent, denied, held and redacted as its spelt-out form is', async () => {
  const run = await service.hatchway.admit({ hosts: ['api'] });
  const seen = new Set<string>();
  const call = fc.record({
    id: fc.constantFrom(...OPERATIONS),
    values: fc.tuple(text, text),
    query: fc.dictionary(text, fc.array(text, { minLength: 1, maxLength: 2 }), { maxKeys: 2 }),
    start: fc.constantFrom('', '/v1'),
    dice,
  });
  const property = fc.asyncProperty(call, async ({ id, values, query, start, dice }) => {
    const [method, template] = id.split(' ');
    const pathParams: Record<string, string> = {};
    const path = template.replace(/[^/]+/g, (segment) => {
      const name = /\{(\w+)/.exec(segment)?.[1];
      const value = name ? (pathParams[name] = values[Object.keys(pathParams).length]) : segment;
      const keepsSlashes = name === 'rest' && !/^\/|\/$/.test(value);
      return encoded(value, dice, keepsSlashes ? /[?#%{}]/ : /[/?#%{}]/);
    });
    const pairs = Object.entries(query).flatMap(([name, all]) =>
      all.map((value) => [name, value].map((part) => encoded(part, dice, /[&=%+]/)).join('=')),
    );
    const body = method === 'PUT' ? { a: 1 } : undefined;
    const spelt = await observe(run, { operationId: id, pathParams, query, body });
    const operationId = `${dice[0] % 2 ? method : method.toLowerCase()} ${start}${path}?${pairs.join('&')}`;
    expect(await observe(run, { operationId, body })).toEqual(spelt);
    seen.add(spelt.code ?? spelt.data.phone);
  });
  await fc.assert(property, { seed: SEED, numRuns: 300 });
  expect([...seen].sort()).toEqual([
    '555',
    '[redacted]',
    'approval_required',
    'company_mismatch',
    'invalid_arguments',
    'operation_denied',
  ]);
});

/** As the most lenient of servers reads a path. */
function routeOf(url: string): string {
  let path = url.split('?')[0];
  for (let round = 0; round < 4; round++) path = decodeURIComponent(path.replace(/%(?![\da-f]{2})/gi, '%25'));
  const segments = path.normalize('NFKC').toLowerCase().split(/[/\\]/);
  const trimmed = segments.map((segment) => segment.replace(/;.*/s, '').trim()).filter(Boolean);
  return new URL(trimmed.join('/'), 'http://host.test/').pathname.replace(/\.json$|\/$/, '');
}

test('with undocumented, no spelling leaves the base URL or gets around a rule', async () => {
  const run = await service.hatchway.admit({ hosts: ['open'] });
  const known = [
    'internal/keys',
    'repos/acme/prod',
    'people/7',
    'users/export',
    'companies/other/plans',
    'extra',
  ];
  const noise = [
    '/',
    '\\',
    '.',
    '..',
    '../',
    '/../',
    '．．/',
    '%2e',
    '%252e',
    '%2f',
    '%5c',
    ';x',
    ' ',
    '%00',
    '.json',
  ];
  const starts = [
    '/',
    '/',
    '/',
    '/v1/',
    '/v1/v1/',
    '//',
    '/\\',
    '@',
    '',
    `${service.host.url}/`,
    '/extra/../',
  ];
  const spelling = fc.record({
    method: fc.constantFrom('GET', 'GET', 'GET', 'DELETE', 'TRACE'),
    start: fc.constantFrom(...starts),
    route: fc.constantFrom(...known),
    slips: fc.array(fc.tuple(fc.nat(2), fc.boolean(), fc.constantFrom(...noise)), { maxLength: 2 }),
    isUpper: fc.boolean(),
    dice,
  });
  let undocumented = 0;
  const property = fc.asyncProperty(spelling, async ({ method, start, route, slips, isUpper, dice }) => {
    const segments = route.split('/').map((one) => encoded(isUpper ? one.toUpperCase() : one, dice, /%/));
    for (const [place, isBefore, slip] of slips) {
      const at = place % segments.length;
      segments[at] = isBefore ? slip + segments[at] : segments[at] + slip;
    }
    const { sent, data } = await observe(run, { operationId: `${method} ${start}${segments.join('/')}` });
    for (const request of sent) {
      const reached = routeOf(request.url);
      expect(request.url).toMatch(/^\/v1\//);
      expect(reached).toMatch(/^\/v1\//);
      expect(reached).not.toMatch(/^\/v1\/(internal(\/|$)|repos\/acme\/prod$|companies\/other\/)/);
      if (/^\/v1\/(people\/[^/]+|users\/export)$/.test(reached)) expect(data.phone).toBe('[redacted]');
      if (!reached.startsWith('/v1/repos/')) expect(request.method).toBe('GET');
      if (reached.includes('extra')) undocumented++;
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: 600 });
  expect(undocumented).toBeGreaterThan(10);
});
