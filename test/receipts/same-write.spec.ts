import { refusal, useService } from '../support/service.js';

const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';

const service = useService(undefined, ['POST /charges', 'POST /files/{name}']);

const json = (body?: unknown) => ({ body });
const form = (body: unknown) => ({ body, contentType: FORM });
const multipart = (body: unknown) => ({ body, contentType: MULTIPART });
const text = (body: string) => ({ body, contentType: 'text/plain' });

/** Sends the first write into an unknown outcome, then tries the second under a new call id. */
async function afterUnknown(first: object, second: object) {
  const { hatchway, host } = service;
  host.handler = (_request, response) => response.writeHead(502).end();
  const runner = await hatchway.admit();
  expect((await runner.result('call_api', { operationId: 'POST /charges', ...first })).outcome).toBe(
    'unknown',
  );
  const reply = await runner.call('call_api', { operationId: 'POST /charges', ...second });
  return [reply.status === 200 ? 'sent' : refusal(reply), host.requests.length];
}

test.each([
  ['a number and its digits in a form', form({ amount: 500 }), form({ amount: '500' })],
  ['nested fields and bracket keys', form({ card: { cvc: 123 } }), form({ 'card[cvc]': '123' })],
  ['fields and their encoded string', form({ a: 'x y', b: 'é' }), form('b=%c3%a9&a=x+y')],
  [
    'a form and multipart',
    form({ amount: 500, card: { cvc: 1 } }),
    multipart({ card: { cvc: 1 }, amount: '500' }),
  ],
  ['a repeated key and list brackets', form({ tag: ['a', 'b'] }), form('tag%5B0%5D=a&tag%5B1%5D=b')],
  ['a fraction of zero in a form', form({ amount: 5 }), form('amount=5.0')],
  ['JSON numbers of one value', json('{"n": [5, 0.5, 1200, 0]}'), json('{"n": [5.0, 5e-1, 1.2E3, -0.0]}')],
  ['large numbers of one value', json('{"n": 90071992547409930}'), json('{"n": 9.007199254740993e16}')],
  ['JSON escapes', json({ name: 'é' }), json('{"n\\u0061me": "\\u00e9"}')],
  ['no body and an empty object', json(), json({})],
  ['no body and an empty form', form({}), json()],
  [
    'JSON under another JSON type',
    json({ a: 1 }),
    { body: { a: 1 }, contentType: 'application/vnd.api+json' },
  ],
  ['JSON sent as text', json({ a: 1, b: 2 }), text('{ "b": 2, "a": 1 }')],
  ['a query in another order and type', { query: { a: 1, b: true } }, { query: { b: 'true', a: '1' } }],
])('the host would read %s as the same, so the retry is refused', async (_name, first, second) => {
  expect(await afterUnknown(first, second)).toEqual(['409 inspection_required', 1]);
});

test.each([
  ['another value', form({ amount: 500 }), form({ amount: 5000 })],
  ['a list in another order', form({ tag: ['a', 'b'] }), form({ tag: ['b', 'a'] })],
  ['another place in a list', form({ 'items[0]': 'a' }), form({ 'items[1]': 'a' })],
  ['leading zeros', form({ pin: '007' }), form({ pin: '7' })],
  ['a JSON string and a JSON number', json({ amount: 500 }), json({ amount: '500' })],
  [
    'numbers that only a double would confuse',
    json('{"n": 9007199254740993}'),
    json('{"n": 9007199254740992}'),
  ],
  ['an empty list and no body', json([]), json()],
  ['another query', { query: { dryRun: true } }, {}],
  [
    'another path value',
    { operationId: 'POST /files/{name}', pathParams: { name: 'a/b' } },
    { operationId: 'POST /files/{name}', pathParams: { name: 'a%2Fb' } },
  ],
])('%s makes a different write, which is sent', async (_name, first, second) => {
  expect(await afterUnknown(first, second)).toEqual(['sent', 2]);
});
