import type { Operation } from '../catalog/index.js';
import type { JsonObject } from '../json/index.js';
import type { WrittenField } from '../plans/index.js';
import { wordsOf } from '../platform/index.js';

/**
 * Whether a POST made the thing that it answered with. `shown`: the thing itself says so. `said`: the status or the
 * document does. `assumed`: nothing speaks for it or against it.
 */
export type Creation = 'shown' | 'said' | 'assumed' | 'none';

export interface PostAnswer {
  status: number | null;
  /** The body and the thing in it. */
  objects: JsonObject[];
  written: WrittenField[];
  now: number;
}

const CREATION_TIME = /^(created|created_?(at|on|time)|creation_?(time|timestamp|date)|date_?created)$/i;
const CREATION_FLAG = /^(is_?|was_?|newly_?)?(created|new)$/i;
const CREATES = /\b(creates?|adds?|new)\b/;
const MAY_FIND = /\b(upserts?|ensures?|or (create|add|update|replace)s?|creates? or|if (\w+ ){0,4}exists?)\b/;
/** The host's clock may differ from ours by this much. */
const CLOCK_SKEW_MS = 5 * 60_000;
/** Against a 201 it takes a time that no time zone, and no date without a time, explains. */
const AGAINST_201_MS = 48 * 3_600_000;

/** Some POSTs answer with a thing that was there before, and even with a 201. */
export function creationBy(
  { summary, docs }: Operation,
  { status, objects, written, now }: PostAnswer,
): Creation {
  if (status !== 201 && (status !== 200 || docs.responses.some((response) => response.status === '201')))
    return 'none';
  // What the request itself set, such as the date of an imported thing, is no evidence.
  const fields = objects
    .flatMap(Object.entries)
    .filter(([name]) => !written.some(({ path }) => path.at(-1) === name));
  const valuesOf = (name: RegExp): unknown[] =>
    fields.filter(([key]) => name.test(key)).map(([, value]) => value as unknown);
  const flags = valuesOf(CREATION_FLAG);
  const ages = valuesOf(CREATION_TIME).map((time) => now - msOf(time));
  if (flags.includes(false) || ages.some((age) => age > (status === 201 ? AGAINST_201_MS : CLOCK_SKEW_MS)))
    return 'none';
  if (flags.includes(true) || ages.some((age) => age <= CLOCK_SKEW_MS)) return 'shown';
  if (status === 201) return 'said';
  const words = wordsOf(`${summary} ${docs.name ?? ''}`).join(' ');
  if (MAY_FIND.test(words)) return 'none';
  return CREATES.test(words) ? 'said' : 'assumed';
}

function msOf(time: unknown): number {
  if (typeof time === 'number') return time < 1e11 ? 1000 * time : time;
  return typeof time === 'string' ? Date.parse(time) : NaN;
}
