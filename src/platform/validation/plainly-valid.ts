import { getMetadataStorage, IS_OPTIONAL } from 'class-validator';

/** The name of a rule whose one constraint is its own test of a value. */
export const FIELD_RULE = 'hatchwayField';

type Test = (value: unknown) => boolean;

const testsByDto = new Map<unknown, [name: string, test: Test][]>();

/**
 * True if class-validator would find no fault, and false if it has to be asked.
 * For each object it searches the rules of every DTO in the process, which is a twentieth of a call.
 */
export function isPlainlyValid(instance: object): boolean {
  return testsOf(instance).every(([name, test]) => test(Reflect.get(instance, name)));
}

function testsOf({ constructor: dto }: object): [string, Test][] {
  if (!testsByDto.has(dto)) {
    const storage = getMetadataStorage();
    const byField = storage.groupByPropertyName(storage.getTargetValidationMetadatas(dto, '', false, false));
    const tests = Object.entries(byField).map(([name, all]): [string, Test] => {
      const rules = all.filter((rule) => rule.name !== IS_OPTIONAL);
      const isOptional = rules.length < all.length;
      const passes: Test = (value) =>
        rules.every((rule) => rule.name === FIELD_RULE && (rule.constraints[0] as Test)(value));
      return [name, (value) => (isOptional && value === undefined) || passes(value)];
    });
    testsByDto.set(dto, tests);
  }
  return testsByDto.get(dto)!;
}
