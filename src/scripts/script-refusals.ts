import { type JsonObject, type Problem, problemBody } from '../platform/index.js';
import type { Stop } from './execution.js';

/** After these the script may send nothing more. */
const ENDING = new Set(['run_not_active', 'tools_disabled', 'call_diverged', 'call_in_progress']);

/**
 * What a refusal does to a script, or nothing if the script may catch it. It must not see one that a repeat of the
 * call would cure, or an outage would change what it writes.
 */
export function stopFor(refusal: Problem, line?: number): Stop | undefined {
  const { status, code, extensions } = refusal;
  if (code === 'approval_required') return { state: 'waiting', refusal, line };
  if (status === 401 || status >= 500 || extensions.retryAfterSeconds)
    return { state: 'interrupted', error: refusal };
  return ENDING.has(code) ? { state: 'refused', refusal, line } : undefined;
}

/** The `result` of the error that a refusal throws in a script. */
export function refusalResult(refusal: Problem): JsonObject {
  const { type: _type, title: _title, ...body } = problemBody(refusal);
  return { ok: false, outcome: 'not_sent', error: refusal.code, ...body };
}
