import fc from 'fast-check';
import { canonicalJson, compactJson, JsonTooDeepError, parseJson, RawJson, stringifyJson } from './json.js';

describe('JSON that keeps its digits', () => {
  it.each(['9007199254740993', '-0', '1.10', '1e400', '0.1234567890123456789', '1E5', '12'])(
    'keeps %s',
    (digits) => {
      const text = `{"a":[${digits}],"b":"${digits}","c":"\\\\","d":${digits}}`;
      expect(stringifyJson(parseJson(text))).toBe(text);
    },
  );

  it('agrees with the native parser on everything that the native printer writes', () => {
    fc.assert(
      fc.property(fc.json(), (text) => stringifyJson(parseJson(text)) === text),
      { seed: 1 },
    );
  });

  it('keeps keys that are special in JavaScript', () => {
    const text = '{"__proto__":{"id":9007199254740993},"constructor":1,"toJSON":2}';
    expect(stringifyJson(parseJson(text))).toBe(text);
  });

  it.each(['{1.0:2}', '01', '-', '{"a":1.0', '"open', ''])('refuses %j', (text) => {
    expect(() => parseJson(text)).toThrow(/JSON/);
  });

  it('refuses nesting past the limit, and brackets in strings do not count', () => {
    expect(parseJson('[["[[["]]', 2)).toEqual([['[[[']]);
    expect(() => parseJson('[[[]]]', 2)).toThrow(JsonTooDeepError);
  });

  it('writes raw JSON as it is', () => {
    expect(stringifyJson({ data: new RawJson('{ "a": "$&" }') })).toBe('{"data":{ "a": "$&" }}');
  });

  it('compacts any indentation, and changes no string or digit', () => {
    const isCompacted = (text) => compactJson(JSON.stringify(JSON.parse(text), null, ' \t\r')) === text;
    fc.assert(fc.property(fc.json(), isCompacted), { seed: 1 });
    expect(compactJson('{ "a \\" b" :\n 1.10 }')).toBe('{"a \\" b":1.10}');
  });

  it('gives one canonical text whatever the key order', () => {
    expect(canonicalJson(parseJson('{"b":[{"y":1,"x":2.0}],"a":null}'))).toBe(
      '{"a":null,"b":[{"x":2.0,"y":1}]}',
    );
  });
});
