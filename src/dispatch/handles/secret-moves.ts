import type { SecretMoveDto } from '../../approvals/index.js';
import type { Origin } from '../../secrets/index.js';

/** Where in a request a handle stands. */
export interface HandlePlace {
  in: 'path' | 'query' | 'header' | 'body';
  /** The nearest name above it. It is empty in a body that is plain text. */
  field: string;
}

/** One handle in one place of a request. */
export interface HandleUse {
  handle: string;
  place: HandlePlace;
  origins: Origin[];
}

/** The origin to which a use takes its secret back, if there is one. */
export function homeOf({ place, origins }: HandleUse, host: string): Origin | undefined {
  const isSame = (field: string): boolean =>
    place.in === 'header' ? field.toLowerCase() === place.field.toLowerCase() : field === place.field;
  return origins.find((origin) => origin.host === host && origin.field !== undefined && isSame(origin.field));
}

/** The uses that neither go back to where they came from nor are accepted by a rule, and so need a person. */
export function unacceptedMoves(
  uses: HandleUse[],
  host: string,
  accepted: readonly string[],
): SecretMoveDto[] {
  return uses
    .filter((use) => !homeOf(use, host) && !use.origins.some((origin) => accepted.includes(origin.host)))
    .map(({ handle, place, origins }) => {
      const named = origins.filter(({ field }) => field !== undefined);
      const from = named.find(({ isEcho }) => !isEcho) ?? named[0] ?? origins[0]!;
      return {
        handle,
        from: { host: from.host, operationId: from.operationId, field: from.field || undefined },
        to: { host, in: place.in, field: place.field || undefined },
      };
    });
}
