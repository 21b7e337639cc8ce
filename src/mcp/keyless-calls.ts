import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { asObject, isId, Shutdown } from '../platform/index.js';
import { ReceiptSealer, UndeliveredCalls } from '../receipts/index.js';
import type { RunClaims } from '../runs/index.js';
import type { KeylessCall, Tool } from '../tools/index.js';

/** A call that may write, and for which the client gave no `idempotencyKey`. */
export interface KeylessRequest {
  claims: RunClaims;
  tool: Tool;
  arguments: unknown;
  /** The id of the JSON-RPC request. */
  requestId: string | number;
  /** Aborted when the client cancels or hangs up. */
  signal: AbortSignal;
  /** The id under which this very request was held, if it comes back with a person's answer. */
  heldCallId?: string;
}

/**
 * A client that gives up on a call cannot ask for its result, and its model will simply try again.
 * So the writes of such a call are marked as undelivered, and the next try gets their results.
 */
@Injectable()
export class KeylessCalls {
  /** What to do when a request that this process is serving is cancelled, by run and request id. */
  private readonly cancels = new Map<string, () => void>();
  private readonly marking = new Map<string, Promise<unknown>>();

  constructor(
    private readonly sealer: ReceiptSealer,
    private readonly shutdown: Shutdown,
    private readonly undelivered: UndeliveredCalls,
  ) {}

  /** Chooses the call id, and runs `call` with it. */
  follow<Reply>(
    request: KeylessRequest,
    call: (callId: string, keyless: KeylessCall) => Promise<Reply>,
  ): Promise<Reply> {
    return this.shutdown.waitFor(this.watch(request, call));
  }

  /**
   * Sees every message from a client. Over HTTP a cancellation is a request of its own, which may reach another
   * process. On any transport it may cross the result on the wire, and the SDK then drops it.
   * False if it is a cancellation that other processes cannot see yet.
   */
  async notice(claims: RunClaims, message: unknown): Promise<boolean> {
    const { method, params } = asObject(message);
    if (method !== 'notifications/cancelled') return true;
    const requestId = nameOf(asObject(params).requestId);
    const cancel = this.cancels.get(`${claims.runId} ${requestId}`);
    let isSaved = true;
    if (cancel) cancel();
    else this.mark(claims, async () => (isSaved = await this.undelivered.markByRequest(claims, requestId)));
    await this.marked(claims);
    return isSaved;
  }

  /** A retry follows its cancellation closely, and must not overtake it. */
  marked({ runId }: RunClaims): Promise<unknown> | undefined {
    return this.marking.get(runId);
  }

  private async watch<Reply>(
    request: KeylessRequest,
    call: (callId: string, keyless: KeylessCall) => Promise<Reply>,
  ): Promise<Reply> {
    const { claims, signal } = request;
    const keyless = { requestId: nameOf(request.requestId), isUndelivered: signal.aborted };
    const key = `${claims.runId} ${keyless.requestId}`;
    let callId = request.heldCallId ?? randomUUID();
    const mark = (): void => this.mark(claims, () => this.undelivered.mark(claims, callId));
    const cancel = (): void => {
      keyless.isUndelivered = true;
      mark();
    };
    this.cancels.set(key, cancel);
    signal.addEventListener('abort', cancel);
    try {
      const earlierId = await this.undeliveredCallId(request);
      const reply = await call((callId = earlierId ?? callId), keyless);
      if (earlierId && !keyless.isUndelivered)
        await this.undelivered.deliver(claims, callId, keyless.requestId);
      return reply;
    } finally {
      signal.removeEventListener('abort', cancel);
      if (this.cancels.get(key) === cancel) this.cancels.delete(key);
      if (keyless.isUndelivered) mark();
      await this.marked(claims);
    }
  }

  /** A tool with several steps may ask for other writes once the first are made, so it is repeated as a whole call. */
  private async undeliveredCallId({
    claims,
    tool,
    arguments: args,
  }: KeylessRequest): Promise<string | undefined> {
    if (tool.writesOnce) return undefined;
    return this.undelivered.find(claims, await this.sealer.argumentsDigest(claims.runId, tool.name, args));
  }

  private mark({ runId }: RunClaims, change: () => Promise<unknown>): void {
    const all = Promise.all([this.marking.get(runId), change()]).then(() => {
      if (this.marking.get(runId) === all) this.marking.delete(runId);
    });
    this.marking.set(runId, all);
  }
}

/** An id that the database could not hold still gets a name, which at worst it shares with others like it. */
function nameOf(requestId: unknown): string {
  const name = JSON.stringify(requestId);
  return isId(name) ? name : 'unnamed';
}
