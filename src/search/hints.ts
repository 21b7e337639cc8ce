import type { Found } from './find-operations.js';

/** A longer id would take the room of the results. */
const MAX_ID_LENGTH = 180;
const TO_OVERVIEW = 'Send the query "*" for an overview of what there is';

/** What the agent should know of a ranking, beyond its results. A denied operation is never named. */
export function hintFor({ operations, outranked, isBestDenied, isWeak }: Found): string | undefined {
  if (isBestDenied) {
    const rest = isWeak ? `${TO_OVERVIEW}.` : 'The results may not do what you asked.';
    return `The best match is denied by the operator's rules, so it is not listed and cannot be called. ${rest}`;
  }
  if (operations.length === 0)
    return `Nothing matches. ${TO_OVERVIEW}, or try other words: a verb and a thing.`;
  if (isWeak) {
    return `Nothing matches well: the API may lack this, or have its own word for it. ${TO_OVERVIEW}, or an operationId for its details.`;
  }
  if (!outranked || outranked.id.length > MAX_ID_LENGTH) return undefined;
  const why = outranked.rules.protocol
    ? 'it is not a plain REST call'
    : "the task's work mode does not allow it";
  return `The best match is ${outranked.id}, but ${why}, so it is listed after those that you can call.`;
}

export function overviewHint(hostsLeftOut: number): string {
  const others =
    hostsLeftOut > 0 ? ` ${hostsLeftOut} more hosts have no room here; ask for one with "host".` : '';
  return `Add "group" to list a group's operations.${others}`;
}
