import { randomUUID } from 'node:crypto';
import { HatchwayError } from './hatchway-error.js';
import { type ClientOptions, type RequestOptions, RetryingHttp } from './retrying-http.js';
import type {
  Approval,
  ArgumentsOf,
  CallStatus,
  Completion,
  ResultOf,
  RunEvent,
  ToolDefinition,
  ToolName,
  ToolReply,
} from './types.js';

export interface CallOptions extends RequestOptions {
  /** Default: a new UUID. Give an id that you have stored to stay safe across your own restarts too. */
  callId?: string;
}

export interface HeldCallOptions extends CallOptions {
  /** Told of each approval that the call waits for. Pass its address on to a person. */
  onHeld?: (held: { approvalId: string; approvalUrl: string }) => void | Promise<void>;
}

const WAIT_SECONDS = 25;

/** Speaks for one run. It repeats a request whose reply was lost, and throws a `HatchwayError` for a refusal. */
export class HatchwayClient {
  private readonly http: RetryingHttp;

  constructor(options: ClientOptions) {
    this.http = new RetryingHttp(options);
  }

  /** The tools that this run can use now. */
  async tools(options: RequestOptions = {}): Promise<ToolDefinition[]> {
    return (await this.http.send<{ tools: ToolDefinition[] }>('GET', '/tools', options)).body.tools;
  }

  /** `args` may be the JSON text that a model wrote, which keeps the digits of its numbers. */
  async call<Name extends ToolName>(
    tool: Name,
    args: ArgumentsOf<Name> | string,
    { callId = randomUUID(), signal }: CallOptions = {},
  ): Promise<ToolReply<ResultOf<Name>>> {
    try {
      const { body, text } = await this.http.send<ToolReply<ResultOf<Name>>>(
        'POST',
        `/tools/${encodeURIComponent(tool)}`,
        { body: { callId, arguments: args }, signal },
      );
      return { ...body, text };
    } catch (error) {
      if (error instanceof HatchwayError) error.callId = callId;
      throw error;
    }
  }

  /**
   * As {@link call}, but a call that is held for a person is waited for, and repeated once they have decided.
   * A denial is thrown as `approval_denied`. If nobody decides before the approval lapses, the first answer stands.
   */
  async callWithApproval<Name extends ToolName>(
    tool: Name,
    args: ArgumentsOf<Name> | string,
    { callId = randomUUID(), signal, onHeld }: HeldCallOptions = {},
  ): Promise<ToolReply<ResultOf<Name>>> {
    for (;;) {
      const attempt = this.call(tool, args, { callId, signal });
      const { approvalId, approvalUrl } = await attempt.then(({ result }) => heldBy(result), heldBy);
      if (approvalId === undefined) return attempt;
      await onHeld?.({ approvalId, approvalUrl: approvalUrl! });
      if ((await this.waitForDecision(approvalId, { signal })).status === 'expired') return attempt;
    }
  }

  /** Waits until the approval is no longer pending, which is at most 24 hours. */
  async waitForDecision(approvalId: string, options: RequestOptions = {}): Promise<Approval> {
    const path = `/approvals/${encodeURIComponent(approvalId)}?waitSeconds=${WAIT_SECONDS}`;
    for (;;) {
      const { body } = await this.http.send<Approval>('GET', path, options);
      if (body.status !== 'pending') return body;
    }
  }

  /** What became of a write, also after the run has ended. Nothing, if none has been sent under this id. */
  async callStatus(callId: string, options: RequestOptions = {}): Promise<CallStatus | undefined> {
    return this.find(`/calls/${encodeURIComponent(callId)}`, 'call_not_found', options);
  }

  /** Adds to the run's history. Bodies inside tool records are replaced by a digest before they are stored. */
  async addEvents(events: RunEvent[], { signal }: RequestOptions = {}): Promise<void> {
    await this.http.send('POST', '/events', { body: { events }, signal });
  }

  async saveCheckpoint(state: unknown, { signal }: RequestOptions = {}): Promise<void> {
    await this.http.send('PUT', '/checkpoint', { body: state, signal });
  }

  /** The saved state, without the bodies of its tool records. Nothing, if none has been saved. */
  async loadCheckpoint(options: RequestOptions = {}): Promise<unknown> {
    return this.find('/checkpoint', 'checkpoint_not_found', options);
  }

  /** Ends the run. */
  async complete(completion: Completion, { signal }: RequestOptions = {}): Promise<void> {
    await this.http.send('POST', '/completion', { body: completion, signal });
  }

  private async find<Body>(path: string, absent: string, options: RequestOptions): Promise<Body | undefined> {
    try {
      return (await this.http.send<Body>('GET', path, options)).body;
    } catch (error) {
      if (error instanceof HatchwayError && error.code === absent) return undefined;
      throw error;
    }
  }
}

/** A held call is a refusal. A script or a walk over pages that has met one is a result that names it. */
function heldBy(answer: unknown): { approvalId?: string; approvalUrl?: string } {
  const fields = (answer instanceof HatchwayError ? answer.problem : answer) as Record<
    string,
    string | undefined
  >;
  return (fields.code ?? fields.error) === 'approval_required' ? fields : {};
}
