import type { Operation, Parameter } from '../../catalog/index.js';
import { pagingOf } from '../../paging/index.js';
import { splitWords } from '../language/words.js';

/** `name__ic`, `created[gte]` or `DateSent<`. */
const HAS_OPERATOR = /[^_]__[a-z]+$|[<>!~]=?$|[[.](n?eq?|[gl]te?|n?in|not|like|contains)\]?$/i;

/** Required ones, then those that page, then the plain filters, and last the variants of those. */
export function byUsefulness(parameters: Parameter[], operation: Operation): Parameter[] {
  const wordsOf = ({ name }: Parameter): string[] => splitWords(name).map((word) => word.toLowerCase());
  const names = new Set(parameters.map((parameter) => wordsOf(parameter).join(' ')));
  const paging = pagingOf(operation);
  const placeOf = (parameter: Parameter): number => {
    if (parameter.required) return 0;
    const words = wordsOf(parameter);
    if (HAS_OPERATOR.test(parameter.name)) return 4;
    if (parameter.name === paging?.input || parameter.name === paging?.size) return 1;
    return [1, 2].some((suffix) => names.has(words.slice(0, -suffix).join(' '))) ? 3 : 2;
  };
  return parameters
    .map((parameter) => ({ parameter, place: placeOf(parameter) }))
    .sort((a, b) => a.place - b.place)
    .map(({ parameter }) => parameter);
}
