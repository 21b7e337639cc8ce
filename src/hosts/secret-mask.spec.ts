import fc from 'fast-check';
import { MASKED, SecretMask } from './secret-mask.js';

const secret = 'sk/Live+9f8e7d6c&5b4a=';
const mask = new SecretMask([secret]);
const bytes = Buffer.from(secret);

const spellings = {
  plain: secret,
  'URL-encoded': encodeURIComponent(secret),
  'URL-encoded twice': encodeURIComponent(encodeURIComponent(secret)),
  'URL-encoded in lower case': encodeURIComponent(secret).replace(/%../g, (escape) => escape.toLowerCase()),
  'URL-encoded in full': bytes.toString('hex').replace(/../g, '%$&'),
  'JSON with escaped slashes': secret.replace('/', '\\/').replace('&', '\\u0026'),
  HTML: secret.replace('&', '&amp;').replace('/', '&#x2F;'),
  hex: bytes.toString('hex'),
};

describe('SecretMask', () => {
  it.each(Object.entries(spellings))(
    'masks a secret that is %s, and nothing beside it',
    (_name, spelling) => {
      expect(mask.mask(`a%20b ${spelling}, \\/ ${spelling} %41`)).toBe(`a%20b ${MASKED}, \\/ ${MASKED} %41`);
    },
  );

  it.each(['', 'x', 'xy'])('masks it inside base64 after the prefix %j', (prefix) => {
    for (const encoding of ['base64', 'base64url'] as const) {
      const masked = mask.mask(Buffer.from(`${prefix}${secret}!`).toString(encoding));
      expect(masked).toMatch(/^.{0,3}\[redacted\].{0,5}$/);
    }
  });

  it('finds each spelling wherever a stream is cut', () => {
    const spelling = fc.constantFrom(...Object.values(spellings));
    fc.assert(
      fc.property(spelling, fc.nat(900), fc.integer({ min: 1, max: 700 }), (text, offset, chunkSize) => {
        const stream = Buffer.from(`${'.'.repeat(offset)}${text}${'.'.repeat(500)}`);
        const scan = mask.scanner();
        for (let at = 0; at < stream.length; at += chunkSize)
          if (scan(stream.subarray(at, at + chunkSize))) return true;
        return false;
      }),
      { seed: 1 },
    );
  });

  it.each(Object.entries(spellings))(
    'shows no more than a few characters of one that is %s and cut off',
    (_name, spelling) => {
      for (let length = 1; length < spelling.length; length++) {
        const shown = mask.maskCutOff(`before ${spelling.slice(0, length)}`);
        expect(shown.startsWith('before ')).toBe(true);
        // Three characters, each in the longest escape here, and part of a fourth.
        expect(shown.length - 'before '.length).toBeLessThanOrEqual(Math.min(length, 11));
      }
    },
  );

  it('passes a stream that holds only part of the secret', () => {
    expect(mask.scanner()(Buffer.from(secret.slice(0, -2).repeat(50)))).toBe(false);
  });
});
