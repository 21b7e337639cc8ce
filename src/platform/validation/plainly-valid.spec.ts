import { IsOptional, MinLength, ValidateIf, validateSync } from 'class-validator';
import fc from 'fast-check';
import { IntegerField, NestedField, TextField } from './fields.js';
import { isPlainlyValid } from './plainly-valid.js';

class Named {
  @TextField({ maxLength: 3 }) name!: string;
}

class Arguments extends Named {
  @IntegerField({ optional: true, minimum: 4 }) size?: number;
  @NestedField(Named, { optional: true }) owner?: Named;
  @IsOptional() @MinLength(2) @TextField() code?: string;
  @ValidateIf(({ size }) => size === 5) @TextField({ optional: true }) reason?: string;
}

const argumentsOf = (fields: object) => Object.assign(new Arguments(), fields);

it('passes fields that have only tests of our own, and leaves any other rule to class-validator', () => {
  expect(isPlainlyValid(argumentsOf({ name: 'abc', size: 4 }))).toBe(true);
  expect(isPlainlyValid(argumentsOf({ name: 'abc', code: 'long enough' }))).toBe(false);
});

it('passes nothing in which class-validator finds a fault', () => {
  const value = fc.constantFrom(undefined, undefined, undefined, null, '', 'a', 'abcd', 3, 5, new Named());
  const name = fc.oneof(fc.constant('a'), value);
  const passed = fc
    .sample(fc.record({ name, size: value, owner: value, code: value, reason: value }), {
      seed: 1,
      numRuns: 3000,
    })
    .map(argumentsOf)
    .filter(isPlainlyValid);

  expect(passed.length).toBeGreaterThan(10);
  expect(passed.flatMap((instance) => validateSync(instance))).toEqual([]);
});
