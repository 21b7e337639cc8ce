import { setTimeout as delay } from 'node:timers/promises';
import { HatchwayError, type ProblemDetails } from './hatchway-error.js';

export interface ClientOptions {
  /** Where Hatchway is, with any path that its routes are mounted under. */
  url: string;
  runToken: string;
  /** How long to keep trying once Hatchway stops answering, or answers 5xx. Default: a minute. */
  retryForMs?: number;
  fetch?: typeof fetch;
}

export interface RequestOptions {
  /** Stops waiting. A write that has left still finishes, and its call id replays the result. */
  signal?: AbortSignal;
}

export interface Answer<Body> {
  body: Body;
  text: string;
}

interface Failure {
  error: HatchwayError;
  retryAfterMs?: number;
}

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/** Sends the same bytes until Hatchway gives a final answer. Every runner route is safe to repeat. */
export class RetryingHttp {
  private readonly base: string;
  // Private at run time too, so that logging a client shows no token.
  readonly #headers: Record<string, string>;
  private readonly retryForMs: number;
  private readonly fetch: typeof globalThis.fetch;

  constructor({ url, runToken, retryForMs = 60_000, fetch = globalThis.fetch }: ClientOptions) {
    // Inside `fetch`, either mistake would look like an outage and be retried.
    if (!/^https?:\/\/[^@?#]+$/i.test(url) || !URL.canParse(url)) {
      throw new TypeError('"url" must be the address of Hatchway, such as http://127.0.0.1:3000.');
    }
    if (typeof runToken !== 'string' || !/^\s*[\x21-\x7e]+\s*$/.test(runToken)) {
      throw new TypeError('"runToken" must be the token that POST /admin/v1/runs gave, without "Bearer ".');
    }
    this.base = `${url.replace(/\/+$/, '')}/runner/v1`;
    this.#headers = { authorization: `Bearer ${runToken.trim()}`, 'content-type': 'application/json' };
    this.retryForMs = retryForMs;
    this.fetch = fetch;
  }

  async send<Body>(
    method: string,
    path: string,
    { body, signal }: RequestOptions & { body?: unknown },
  ): Promise<Answer<Body>> {
    const headers = this.#headers;
    const request: RequestInit = { method, headers, body: JSON.stringify(body), redirect: 'manual', signal };
    let giveUpAt: number | undefined;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      const attempt = await this.attempt<Body>(this.base + path, request);
      if (!('error' in attempt)) return attempt;
      signal?.throwIfAborted();

      const { error, retryAfterMs = 0 } = attempt;
      const isAskedToWait = asksToWait(error.problem);
      if (!isAskedToWait && !mayPass(error.problem)) throw error;
      giveUpAt = isAskedToWait ? Infinity : Math.min(giveUpAt ?? Infinity, Date.now() + this.retryForMs);
      const timeLeftMs = giveUpAt - Date.now();
      if (timeLeftMs <= 0) throw error;
      // The jitter keeps runners that lost the same process from coming back in step.
      const waitMs = Math.max(retryAfterMs, pauseMs * (0.5 + Math.random() / 2));
      await delay(Math.min(waitMs, timeLeftMs), undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }

  private async attempt<Body>(url: string, request: RequestInit): Promise<Answer<Body> | Failure> {
    const { fetch } = this;
    let response: Response;
    let text: string;
    try {
      response = await fetch(url, request);
      text = await response.text();
    } catch (cause) {
      const detail = `No answer came from ${this.base}. Repeat the call with the same call id.`;
      return { error: new HatchwayError({ code: 'no_answer', detail }, { cause }) };
    }
    const { ok, status, headers } = response;
    const body = parseJson(text) as Partial<ProblemDetails> | null | undefined;
    if (ok && body !== undefined) return { body: body as Body, text };

    const isProblem = typeof body?.code === 'string' && typeof body.detail === 'string';
    const detail = `${this.base} answered ${status}, but not as Hatchway does. Check the address and any proxy.`;
    const problem = isProblem ? (body as ProblemDetails) : { status, code: 'unexpected_answer', detail };
    return {
      error: new HatchwayError(problem),
      retryAfterMs: 1000 * Number(headers.get('retry-after')) || 0,
    };
  }
}

/** Hatchway is up and asks for patience. These waits end by themselves, so they use none of `retryForMs`. */
function asksToWait({ code, retryAfterSeconds }: ProblemDetails): boolean {
  // With no time to wait, the same write is running under another id. Outwaiting it would send it twice.
  return code === 'rate_limited' || (code === 'call_in_progress' && retryAfterSeconds !== undefined);
}

function mayPass({ status }: ProblemDetails): boolean {
  return status === undefined || status === 408 || status === 429 || status >= 500;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
