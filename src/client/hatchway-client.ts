import { randomUUID } from 'node:crypto';
import { HatchwayError } from './hatchway-error.js';
import { type ClientOptions, type RequestOptions, RetryingHttp } from './retrying-http.js';
import type {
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
