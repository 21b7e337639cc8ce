import { KIB } from '../../config/index.js';
import { type JsonObject, parseJson, stringifyJson } from '../platform/index.js';
import type { EndedStep } from '../tools/index.js';
import type { Stop, Tally } from './execution.js';
import type { Fault } from './sandbox/protocol.js';

/** A step of the script, with what a model needs to recognise it. */
export interface MadeWrite extends EndedStep {
  target?: string;
  line?: number;
}

type Unfinished = Exclude<Stop, { state: 'completed' | 'interrupted' }>;

const MAX_WARNINGS = 10;
const MAX_WRITES_BYTES = 8 * KIB;
const MAX_TARGET_LENGTH = 200;

/** `shown` is the script's `value`, or what stands in for one that is too large. */
export function completedResult(scriptId: string, shown: JsonObject, tally: Tally): JsonObject {
  return { ok: true, scriptId, state: 'completed', ...shown, ...accountOf(tally, tally.counts.writes) };
}

export function unfinishedResult(
  scriptId: string,
  stop: Unfinished,
  tally: Tally,
  made: MadeWrite[],
): JsonObject {
  const hasWritten = made.length + tally.counts.skipped > 0;
  const resume = `send the script with "resume": "${scriptId}", which skips each write that was completed`;
  return {
    ok: false,
    scriptId,
    state: stop.state === 'refused' ? 'failed' : stop.state,
    outcome: stop.state === 'unknown' ? 'unknown' : made.length > 0 ? 'incomplete' : undefined,
    ...causeOf(stop, made),
    ...accountOf(tally, made.length),
    // A run that has lost its authority is shown nothing more of what it read.
    ...(stop.state === 'refused' && { logs: [] }),
    ...listed(made),
    guidance: {
      unknown: `Read the host with call_api to see whether that write happened, and leave it out if it did. Then ${resume}.`,
      waiting: 'Repeat this same call once the approval is decided. The script goes on where it stopped.',
      failed: hasWritten
        ? `Correct the code, and ${resume}.`
        : 'No write was made. Correct the code and send it again.',
      refused: `The writes that are listed were made. If the job may go on later, ${resume}.`,
    }[stop.state],
  };
}

export function supersededResult(scriptId: string): JsonObject {
  const message =
    'Another script has resumed this one and taken its work over, so this call sends nothing more.';
  return { ok: false, scriptId, state: 'failed', error: 'script_superseded', message, logs: [] };
}

function accountOf({ logs, counts, warnings }: Tally, writes: number): JsonObject {
  return {
    logs,
    counts: { reads: counts.reads, writes },
    skippedWrites: counts.skipped || undefined,
    warnings: warnings.size > 0 ? [...warnings].slice(0, MAX_WARNINGS) : undefined,
  };
}

function causeOf(stop: Unfinished, made: MadeWrite[]): JsonObject {
  if (stop.state === 'failed') return faultFields(stop.fault);
  if (stop.state === 'unknown') {
    const { apiOperationId, result, line } = made.find(({ outcome }) => outcome === 'unknown')!;
    return {
      error: result.error,
      message: `The write ${apiOperationId} may or may not have happened.`,
      line,
    };
  }
  const { code, detail, extensions } = stop.refusal;
  const { approvalId, approvalUrl } = extensions;
  return { error: code, message: detail, line: stop.line, approvalId, approvalUrl };
}

function faultFields({ call, ...fault }: Fault): JsonObject {
  return {
    ...fault,
    call: call && { arguments: parsedIfWhole(call.arguments), result: parsedIfWhole(call.result) },
  };
}

function parsedIfWhole(json: string): unknown {
  try {
    return parseJson(json);
  } catch {
    return `${json}…`;
  }
}

/** If they do not all fit, the doubtful ones come first in getting room, then the last and the first in turn. */
function listed(made: MadeWrite[]): JsonObject {
  const views = made.map(({ apiOperationId, target, outcome, result }) => ({
    apiOperationId,
    target: target?.slice(0, MAX_TARGET_LENGTH),
    status: result.status,
    outcome,
  }));
  const rank = (index: number): number =>
    views[index]!.outcome === 'unknown' ? -1 : Math.min(index + 0.5, views.length - 1 - index);
  let room = MAX_WRITES_BYTES;
  const kept = new Set(
    [...views.keys()]
      .sort((a, b) => rank(a) - rank(b))
      .filter((index) => (room -= stringifyJson(views[index]).length + 1) >= 0),
  );
  return {
    writes: views.filter((_view, index) => kept.has(index)),
    writesLeftOut: views.length - kept.size || undefined,
  };
}
