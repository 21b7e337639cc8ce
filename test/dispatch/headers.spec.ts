import { invalid, planner, refusal } from './planning.js';

const required = (name, schema = {}) => ({ name, in: 'header', required: true, schema });
const allowing = (...headerParams) => ({ rules: [{ match: '* /**', headerParams }] });

it('takes a required header from the settings, its default or its only value', async () => {
  const parameters = [
    required('X-Set', { default: 'no' }),
    required('X-Default', { default: 2 }),
    required('X-Only', { enum: ['v1'] }),
    { name: 'X-Optional', in: 'header', schema: { default: 'no' } },
  ];
  const plan = await planner('GET /a', { parameters }, { headers: { 'x-SET': 'yes' } });
  expect(plan().headers).toEqual({
    'x-set': 'yes',
    'x-default': '2',
    'x-only': 'v1',
    accept: expect.any(String),
  });
});

it('says who can supply a required header that has no value', async () => {
  const definition = { parameters: [required('Digest')] };
  expect(refusal(await planner('GET /a', definition))).toEqual(invalid(/"Digest".*operator/));
  expect(refusal(await planner('GET /a', definition, allowing('digest')))).toEqual(
    invalid(/Send it in "headerParams"/),
  );
});

it('leaves a required credential or idempotency header to the client', async () => {
  const settings = {
    auth: { type: 'api-key', in: 'header', name: 'X-Key', value: 'k' },
    idempotencyHeader: 'X-Once',
  };
  const plan = await planner('POST /a', { parameters: [required('x-key'), required('x-once')] }, settings);
  expect(Object.keys(plan().headers)).toEqual(['accept']);
});

it('lets a call set only what a rule names', async () => {
  const plan = await planner('GET /a', {}, allowing('If-Match', 'Accept'));
  const headerParams = { 'if-match': '"7"', ACCEPT: 'text/csv', other: null };
  expect(plan({ headerParams }).headers).toEqual({ 'if-match': '"7"', accept: 'text/csv' });
  expect(refusal(() => plan({ headerParams: { Range: 'x' } }))).toEqual(
    invalid(/"Range".*only "If-Match", "Accept"/),
  );
  for (const value of ['a\r\nb: c', 'a\0', 'é']) {
    expect(refusal(() => plan({ headerParams: { 'If-Match': value } }))).toEqual(
      invalid(/one line of ASCII/),
    );
  }
});

it.each([
  'Authorization',
  'Cookie',
  'Proxy-Authorization',
  'X-Key',
  'x_key',
  'X-Once',
  'Host',
  'X-Forwarded-For',
  'X-Original-URL',
  'X-HTTP-Method-Override',
  'Content-Length',
  'Content-Type',
  'Transfer-Encoding',
  'Connection',
])('never lets a call set %s, even where a rule names it', async (name) => {
  const auth = { type: 'api-key', in: 'header', name: 'X-Key', value: 'k' };
  const plan = await planner('GET /a', {}, { ...allowing(name), auth, idempotencyHeader: 'X-Once' });
  expect(refusal(() => plan({ headerParams: { [name]: 'x' } }))).toEqual(invalid(/cannot be set/));
});

it.each([
  [[], 'application/json'],
  [['application/xml', 'application/json'], 'application/json'],
  [['application/vnd.api+json'], 'application/vnd.api+json'],
  [['image/png', 'image/*', 'text/csv'], 'image/png, text/csv'],
])('for responses of %j, prefers %s', async (types, preferred) => {
  const content = Object.fromEntries(types.map((type) => [type, {}]));
  const plan = await planner('GET /a', { responses: { 200: { content } } });
  expect(plan().headers.accept).toBe(`${preferred}, */*;q=0.8`);
});
