import type { Outcome } from './types.js';

/** An RFC 9457 problem. `detail` is written for the model, and says what to send instead. */
export interface ProblemDetails {
  code: string;
  detail: string;
  /** Absent when no answer came. */
  status?: number;
  /** `not_sent` proves that nothing was sent under the call id. Without it, something may have been. */
  outcome?: Outcome;
  [extension: string]: unknown;
}

/** Hatchway refused a request, or the client gave up on it with the code `no_answer` or `unexpected_answer`. */
export class HatchwayError extends Error {
  override readonly name = 'HatchwayError';
  readonly code: string;
  /** Of the tool call that failed. Calling again with it cannot send a write twice. */
  callId?: string;

  constructor(
    readonly problem: ProblemDetails,
    options?: ErrorOptions,
  ) {
    super(problem.detail, options);
    this.code = problem.code;
  }
}
