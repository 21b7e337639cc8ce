import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { asObject, isId, Problem, Shutdown } from '../platform/index.js';
import { ReceiptSealer, UndeliveredCalls } from '../receipts/index.js';
import type { RunClaims } from '../runs/index.js';
import type { KeylessCall, Tool } from '../tools/index.js';
import { Delivery } from './delivery.js';
import type { McpCaller, McpRequest } from './mcp-caller.js';

/** A call that may write, and for which the client gave no `idempotencyKey`. */
export interface KeylessRequest {
  caller: McpCaller;
  request: McpRequest;
  tool: Tool;
  arguments: unknown;
  /** The id under which this very request was held, if it comes back with a person's answer. */
  heldCallId?: string;
}

type Call<Reply> = (callId: string, keyless: KeylessCall) => Promise<Reply>;

/**
 * A client that gives up on a call cannot ask for its result, and its model will simply try again.
 * So the writes of a keyless call count as undelivered until its answer has gone out, and the next try gets their results.
 */
@Injectable()
export class KeylessCalls {
  /** The calls that this process is serving, by run and request id. */
  private readonly running = new Map<string, Delivery>();
  private readonly cancelling = new Map<string, Promise<unknown>>();

  constructor(
    private readonly sealer: ReceiptSealer,
    private readonly shutdown: Shutdown,
    private readonly undelivered: UndeliveredCalls,
  ) {}

  /** Chooses the call id, and runs `call` with it. */
  follow<Reply>(keyless: KeylessRequest, call: Call<Reply>): Promise<Reply> {
    return this.shutdown.waitFor(this.watch(keyless, call));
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
    const delivery = this.running.get(`${claims.runId} ${requestId}`);
    const isRunningHere = delivery !== undefined && !delivery.isUndelivered;
    if (isRunningHere) void delivery.abandon();
    return this.track(claims, this.undelivered.cancel(claims, requestId, !isRunningHere));
  }

  /** A retry follows its cancellation closely, and must not overtake it. */
  cancelled({ runId }: RunClaims): Promise<unknown> | undefined {
    return this.cancelling.get(runId);
  }

  private async watch<Reply>(keyless: KeylessRequest, call: Call<Reply>): Promise<Reply> {
    const { caller, request, heldCallId = randomUUID() } = keyless;
    const delivery = new Delivery(this.undelivered, caller.claims.runId, heldCallId, nameOf(request.id));
    const key = `${delivery.runId} ${delivery.requestId}`;
    const cancel = (): void => void this.track(caller.claims, delivery.abandon());
    delivery.isUndelivered = request.signal.aborted;
    this.running.set(key, delivery);
    request.signal.addEventListener('abort', cancel);
    try {
      const earlierId = await this.undeliveredCallId(keyless);
      if (earlierId) delivery.repeat(earlierId);
      return await call(delivery.callId, delivery);
    } catch (error) {
      // A refusal shows no results. Only a call that has diverged is over with one, since it can never go on.
      if (!(error instanceof Problem && error.code === 'call_diverged')) delivery.isUndelivered = true;
      throw error;
    } finally {
      await delivery.prepare();
      if (delivery.hasResults && !delivery.isUndelivered) await this.awaitAnswer(keyless, delivery);
      request.signal.removeEventListener('abort', cancel);
      if (this.running.get(key) === delivery) this.running.delete(key);
    }
  }

  /** Returns before the answer is sent. The delivery ends once that has succeeded or failed. */
  private async awaitAnswer({ caller, request }: KeylessRequest, delivery: Delivery): Promise<void> {
    void this.shutdown.waitFor(caller.whenAnswered(request).then((isAnswered) => delivery.end(isAnswered)));
    // After a stall, the hang-up of a client that lost patience is still unread, behind the database's answer.
    // The first turn may end without a new look at the sockets, so it takes two.
    await nextTurn();
    await nextTurn();
  }

  /** A tool with several steps may ask for other writes once the first are made, so it is repeated as a whole call. */
  private async undeliveredCallId(keyless: KeylessRequest): Promise<string | undefined> {
    const { caller, tool } = keyless;
    if (tool.writesOnce) return undefined;
    const digest = await this.sealer.argumentsDigest(caller.claims.runId, tool.name, keyless.arguments);
    return this.undelivered.find(caller.claims, digest);
  }

  private track<Result>({ runId }: RunClaims, change: Promise<Result>): Promise<Result> {
    const all = Promise.all([this.cancelling.get(runId), change]).then(() => {
      if (this.cancelling.get(runId) === all) this.cancelling.delete(runId);
    });
    this.cancelling.set(runId, all);
    return change;
  }
}

/** An id that the database could not hold still gets a name, which at worst it shares with others like it. */
function nameOf(requestId: unknown): string {
  const name = JSON.stringify(requestId);
  return isId(name) ? name : 'unnamed';
}
