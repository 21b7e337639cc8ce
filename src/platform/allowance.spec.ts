import { setImmediate } from 'node:timers/promises';
import { Allowance, tooManyAtOnce } from './allowance.js';

const allowanceOf = (perHolder: number, perProcess: number) =>
  new Allowance({ perHolder, perProcess, waitMs: 1000, refusal: () => tooManyAtOnce('things') });

async function stateOf(taking: Promise<unknown>) {
  let state = 'waiting';
  taking.then(
    () => (state = 'granted'),
    (error) => (state = `${error.status}`),
  );
  await setImmediate();
  return state;
}

test('a holder at its bound waits for its own share, and holds up no other', async () => {
  const allowance = allowanceOf(10, 15);
  const giveBack = await allowance.take('a', 8);
  const second = allowance.take('a', 3);
  expect(await stateOf(second)).toBe('waiting');
  expect(await stateOf(allowance.take('b', 7))).toBe('granted');
  expect(await stateOf(allowance.take('c', 1))).toBe('waiting');
  giveBack();
  expect(await stateOf(second)).toBe('granted');
});

test('a wait ends in 429, and leaves nothing taken', async () => {
  const allowance = allowanceOf(1, 1);
  const giveBack = await allowance.take('a', 1);
  const late = allowance.take('b', 1);
  expect(await stateOf(late)).toBe('waiting');
  await expect(late).rejects.toMatchObject({ status: 429 });
  giveBack();
  expect(await stateOf(allowance.take('c', 1))).toBe('granted');
});

test('an amount above the bound is served alone, and giving back twice frees it once', async () => {
  const allowance = allowanceOf(10, 10);
  const giveBack = await allowance.take('a', 50);
  giveBack();
  giveBack();
  await allowance.take('a', 10);
  expect(await stateOf(allowance.take('a', 1))).toBe('waiting');
});

test('work that fails gives its share back', async () => {
  const allowance = allowanceOf(1, 1);
  await expect(allowance.use('a', () => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  expect(await allowance.use('a', async () => 'done')).toBe('done');
});
