import { createSecretKey, randomBytes } from 'node:crypto';
import { decrypt, encrypt } from './aead.js';

it('gives each sealed value a nonce of its own, over several draws of random bytes', () => {
  const key = createSecretKey(randomBytes(32));
  const sealed = Array.from({ length: 1000 }, () => encrypt(key, Buffer.from('same'), 'context'));

  expect(new Set(sealed.map((value) => value.toString('hex', 1, 13))).size).toBe(1000);
  expect(new Set(sealed.map((value) => `${decrypt(key, value, 'context')}`))).toEqual(new Set(['same']));
});
