import type { Parameter } from '../../catalog/index.js';
import { splitWords } from '../language/words.js';

const PAGES =
  /^(page|per page|page (size|number|token)|limit|offset|cursor|(next|continuation) token|continue|marker|max results|start at|starting after|ending before|after|before|top|skip)$/;
/** `name__ic`, `created[gte]` or `DateSent<`. */
const HAS_OPERATOR = /[^_]__[a-z]+$|[<>!~]=?$|[[.](n?eq?|[gl]te?|n?in|not|like|contains)\]?$/i;

/** Required ones, then those that page, then the plain filters, and last the variants of those. */
export function byUsefulness(parameters: Parameter[]): Parameter[] {
  const wordsOf = ({ name }: Parameter): string[] => splitWords(name).map((word) => word.toLowerCase());
  const names = new Set(parameters.map((parameter) => wordsOf(parameter).join(' ')));
  const placeOf = (parameter: Parameter): number => {
    if (parameter.required) return 0;
    const words = wordsOf(parameter);
    if (PAGES.test(words.join(' '))) return 1;
    if (HAS_OPERATOR.test(parameter.name)) return 4;
    return [1, 2].some((suffix) => names.has(words.slice(0, -suffix).join(' '))) ? 3 : 2;
  };
  return parameters
    .map((parameter) => ({ parameter, place: placeOf(parameter) }))
    .sort((a, b) => a.place - b.place)
    .map(({ parameter }) => parameter);
}
