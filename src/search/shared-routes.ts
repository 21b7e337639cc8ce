import { type Operation, PLACEHOLDER } from '../catalog/index.js';
import { lemmasOf } from './language/words.js';

const NAMED_OTHERS = 3;

/**
 * Operations that differ only in parameter names are one route that takes ids of several things.
 * Gives each a note that says which, as far as its document does.
 */
export function sharedRouteNotes(operations: Operation[]): Map<Operation, string> {
  const byRoute = new Map<string, Operation[]>();
  for (const operation of operations) {
    const route = operation.id.replace(PLACEHOLDER, '{}');
    if (!byRoute.get(route)?.push(operation)) byRoute.set(route, [operation]);
  }
  const notes = new Map<Operation, string>();
  for (const sharing of byRoute.values()) {
    for (const operation of sharing.length > 1 ? sharing : []) {
      const others = sharing.slice(0, NAMED_OTHERS + 1).filter((one) => one !== operation);
      const ids = others.map(({ id }) => id).join(' and ');
      notes.set(
        operation,
        `${ownIds(operation, others[0]!).join(' ')} The same route takes another id as ${ids}.`,
      );
    }
  }
  return notes;
}

function ownIds({ path, parameters }: Operation, other: Operation): string[] {
  const otherNames = other.path.match(PLACEHOLDER)!;
  return [...path.matchAll(PLACEHOLDER)].flatMap(({ 0: written, 1: name = '', index }, at) => {
    if (written === otherNames[at]) return [];
    const described = parameters.find((one) => one.in === 'path' && one.name === name)?.description;
    const named = lemmasOf(name).filter((word) => word !== 'id');
    const thing = named.length > 0 ? named : lemmasOf(path.slice(0, index).split('/').at(-2) ?? '');
    return described
      ? `${written}: ${described.replace(/\.?$/, '.')}`
      : `${written} is the ${thing.join(' ')} id.`;
  });
}
