import { quoted } from '../errors/index.js';
import { type Envelope, type Fact, flagOf } from './envelope.js';
import { countOf, plain } from './names.js';

// What hosts say beside a list to admit that it is not all that was asked for.

const SUBJECT = '(search|query|job|scan|results?|response|data|list|items|records|rows)';
const LEFT_OUT = new RegExp(
  `^(is|was|has|had|did|contains)?${SUBJECT}?(is|are|was|maybe)?(incomplete|partial|timedout|timeout(exceeded|reached|occurred)?|terminatedearly|earlytermin(ated|ation))(${SUBJECT}|success|failures?)?$`,
);
const FINISHED = new RegExp(`^(is)?${SUBJECT}(is|are)?(completed?|finished|done)$`);
const NOT_REACHED =
  /^(unreachable|partial(failure|error)|unprocessed)|^(failed|missing|unavailable|skipped)(locations|regions|zones|shards|nodes|partitions)$|^errors$/;
const OF_A_SEARCH = /search|query|results|timedout|terminatedearly/;
const STATE = /^(status|state|code|type|resultstatus|querystatus)$/;
const UNFINISHED =
  /^(incomplete|partial(success|results?|data|failure)?|timeout|timedout|truncated|unreachable)$/;
const ABOUT_THE_ANSWER = /status$|^warning$|^(response)?meta(data)?$/;

// These also stand on every page but the last of some lists.
const CUT_OFF = new RegExp(
  `^(is|was|has)?${SUBJECT}?(is|are|was)?(truncated|capped|limited|overflow(ed)?|clipped)${SUBJECT}?$|^(is|has)?(${SUBJECT}|max[a-z]*|size)?(limit)?(reached|exceeded)$|^(is)?(${SUBJECT}|max)?limithit$|^(has)?(exceeded|reached|hit)(max|transfer|${SUBJECT})*limit$|^toomany`,
);
const WHOLE = /^(is)?(complete|completed|finished|done|exhaustive)$/;

/** The flags that say that items are missing, whichever page has them. */
export function gapsIn(envelope: Envelope): Fact[] {
  return [
    ...envelope.about(LEFT_OUT).filter(({ value }) => flagOf(value) === true),
    ...envelope.about(FINISHED).filter(({ value }) => flagOf(value) === false),
    ...envelope.otherArrays.filter(({ name }) => NOT_REACHED.test(name)),
    ...envelope.facts.filter((fact) => isUnfinished(fact) || isFailedShard(fact)),
  ];
}

/** Those of them that no record would have of itself, such as `timed_out` beside the id of a search. */
export function gapsOfSearchIn(envelope: Envelope): Fact[] {
  return gapsIn(envelope).filter(({ name }) => OF_A_SEARCH.test(name));
}

/** The flags that say that more was found than was sent. Only a next page answers them. */
export function cutsIn(envelope: Envelope): Fact[] {
  return envelope.about(CUT_OFF).filter(({ value }) => flagOf(value) === true);
}

/** The like of `done: false`, which may also describe a record that has an array in it. */
export function openEndsIn(envelope: Envelope): Fact[] {
  return envelope.about(WHOLE).filter(({ value }) => flagOf(value) === false);
}

export function doubtOf({ field, value }: Fact): string {
  const said = Array.isArray(value) ? 'which is not empty' : `which is ${shown(value)}`;
  return `The list may be incomplete: see the host's ${quoted(field)}, ${said}. Try again later, or narrow the request.`;
}

function shown(value: unknown): string {
  return String(flagOf(value) ?? (countOf(value) === undefined ? `"${plain(String(value))}"` : 'above 0'));
}

function isUnfinished({ name, within, value }: Fact): boolean {
  const isOfAnswer = within === '' ? name.endsWith('status') : ABOUT_THE_ANSWER.test(within);
  return isOfAnswer && STATE.test(name) && typeof value === 'string' && UNFINISHED.test(plain(value));
}

function isFailedShard({ name, within, value }: Fact): boolean {
  return name === 'failed' && /^(shards|clusters|nodes)$/.test(within) && (countOf(value) ?? 0) > 0;
}
