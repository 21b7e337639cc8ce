import { asList } from './openapi/values.js';
import type { Operation, Parameter } from './operation.js';
import { PLACEHOLDER, suffixOf } from './path-template.js';

/** The inputs that every request for an operation carries, each with its value if that never varies. */
type Marks = Map<string, string | undefined>;

/** Sets each parameter's `preset` and `selects`. Call it last, since rules can replace parameters. */
export function markPresets(operations: readonly Operation[]): void {
  const byRoute = new Map<string, Operation[]>();
  for (const operation of operations) {
    const route = operation.id.replace(/[?#].*/s, '').replace(PLACEHOLDER, '{}');
    if (!byRoute.get(route)?.push(operation)) byRoute.set(route, [operation]);
  }
  for (const sharing of byRoute.values()) {
    for (const operation of sharing) markOwn(operation, sharing.length > 1);
    if (sharing.length > 1) markDifferences(sharing);
  }
}

/** Converters tell operations of one path apart by a fragment that names their inputs: `#cors`, `#op=OPEN`. */
function markOwn(operation: Operation, isShared: boolean): void {
  const fragment = new URLSearchParams(/#(.*)/s.exec(operation.path)?.[1]);
  for (const parameter of operation.parameters) {
    if (parameter.in !== 'query' && parameter.in !== 'header') continue;
    const isQuery = parameter.in === 'query';
    if (isQuery && fragment.has(parameter.name) && (parameter.required || isShared)) {
      parameter.required = parameter.selects = true;
    }
    const isVersion = !isQuery && /version/i.test(parameter.name);
    if (!parameter.required && !isVersion) continue;
    const { only, fallback } = valuesOf(operation, parameter);
    const fixed = parameter.required ? (only ?? (fragment.get(parameter.name) || undefined)) : undefined;
    const value = fixed ?? fallback;
    if (value !== undefined) parameter.preset = { value, isOnly: fixed !== undefined };
  }
}

/** A required query parameter selects its operation if the request fits another one without it. */
function markDifferences(sharing: Operation[]): void {
  const marks = sharing.map(marksOf);
  for (const [at, { parameters }] of sharing.entries()) {
    const own = marks[at]!;
    const isCarried = ([key, value]: [string, string | undefined]): boolean =>
      own.has(key) && (value === undefined || value === own.get(key));
    for (const parameter of parameters) {
      if (parameter.in !== 'query' || !parameter.required) continue;
      const key = keyOf(parameter);
      parameter.selects ||= marks.some(
        (other) =>
          other !== own &&
          (!other.has(key) || other.get(key) !== own.get(key)) &&
          every(other, (mark) => mark[0] === key || isCarried(mark)),
      );
    }
  }
}

function every<Item>(items: Iterable<Item>, holds: (item: Item) => boolean): boolean {
  for (const item of items) if (!holds(item)) return false;
  return true;
}

function marksOf({ parameters, path }: Operation): Marks {
  const marks: Marks = new Map();
  for (const parameter of parameters) {
    const { required, preset } = parameter;
    if (required && parameter.in !== 'path')
      marks.set(keyOf(parameter), preset?.isOnly ? String(preset.value) : undefined);
  }
  for (const [name, value] of new URLSearchParams(suffixOf(path).replace(/#.*/s, ''))) {
    marks.set(keyOf({ in: 'query', name }), value.includes('{') ? undefined : value);
  }
  return marks;
}

function keyOf({ in: place, name }: Pick<Parameter, 'in' | 'name'>): string {
  return `${place} ${name}`;
}

/** Generators wrap a named enum in `allOf`, so that a default or a description can stand beside it. */
function valuesOf({ resolve }: Operation, { schema = {} }: Parameter): { only: unknown; fallback: unknown } {
  const own = resolve(schema);
  const parts = [own, ...asList(own.allOf).map((part) => resolve(part as typeof own))];
  const first = (keyword: string): unknown =>
    parts.find((part) => (part[keyword] ?? null) !== null)?.[keyword];
  const choices = asList(first('enum')).filter((choice) => choice !== null);
  return { only: choices.length === 1 ? choices[0] : first('const'), fallback: first('default') };
}
