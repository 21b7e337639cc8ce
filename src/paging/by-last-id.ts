import { asObject, ExactNumber } from '../platform/index.js';
import { type Evidence, isFull } from './evidence.js';
import { type Input, valueOf, withValue } from './inputs.js';
import { plain } from './names.js';
import type { Step } from './page.js';
import { takesId, takesToken } from './roles.js';

const ID_FIELDS = ['id', 'uuid', 'gid', 'sid', 'key'];
// Such an input bounds the ids, whatever order the list is in. The others name a place in the list.
const BOUND = /^(since|min|gt|from|idgt)/;

/** By the id of the last item. */
export function byLastId(evidence: Evidence): Step | undefined {
  const { inputs, request, rule, items, envelope } = evidence;
  const forward = forwardInput(inputs, rule.lastId !== undefined);
  const backward = inputs.find((input) => input.role === 'before' && !takesToken(input));
  const either = forward ?? backward;
  if (!either || !items) return undefined;
  if (items.length === 0) return envelope.hasMore ? undefined : { scheme: 'lastId', hasMore: false };

  const [first, last] = [items[0], items.at(-1)].map((item) => idOf(item, either, rule.idField));
  const isGoingBack = backward !== undefined && valueOf(request, backward) !== undefined;
  const isDescending = items.length === 1 ? isGoingBack : isGreater(first, last);
  const isPlace =
    forward !== undefined &&
    (rule.lastId !== undefined || /starting|startafter|marker/.test(plain(forward.name)));
  const mustGoBack = !isPlace && isDescending && (backward !== undefined || BOUND.test(plain(either.name)));
  const input = mustGoBack || !forward ? backward : forward;
  // From `ending_before`, or down a list that climbs, the last item leads to items that were already given.
  const isWrongWay = input === forward ? isPlace && isGoingBack : isGreater(last, first);
  if (!input || last === undefined || isWrongWay) return undefined;

  return {
    scheme: 'lastId',
    hasMore: envelope.hasMore ?? (isFull(evidence, items.length) || null),
    next: withValue(request, input, last),
  };
}

export function forwardInput(inputs: Input[], isStated = false): Input | undefined {
  return (
    inputs.find((input) => input.role === 'after' && (isStated || !takesToken(input))) ??
    inputs.find((input) => input.role === 'cursor' && /marker$/i.test(input.name) && takesId(input))
  );
}

function idOf(item: unknown, input: Input, stated?: string): unknown {
  const fields = Object.entries(asObject(item));
  const named = plain(input.name).replace(/^.*(after|before)/, '');
  const id =
    stated === undefined
      ? [named, 'cursor', ...ID_FIELDS]
          .map((name) => fields.find(([key]) => plain(key) === name)?.[1])
          .find(Boolean)
      : stated.split('.').reduce((at, key) => asObject(at)[key], item);
  return typeof id === 'string' || typeof id === 'number' || id instanceof ExactNumber ? id : undefined;
}

/** Only ids that are numbers have an order. */
function isGreater(a: unknown, b: unknown): boolean {
  return [a, b].every((id) => /^\d{1,40}$/.test(String(id))) && BigInt(String(a)) > BigInt(String(b));
}
