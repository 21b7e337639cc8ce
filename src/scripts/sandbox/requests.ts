import type { JSValueHandle } from 'quickjs-wasi';
import type { CallKind, Request } from './protocol.js';

const CALLS_AT_ONCE = 8;

interface QueuedCall {
  id: number;
  kind: CallKind;
  /** It stays in the machine while it waits, and so counts against the script's memory. */
  json: JSValueHandle;
  line?: number;
}

/** Numbers a script's requests, and lets out eight calls at a time. */
export class Requests {
  calls = 0;
  sleeps = 0;
  /** Those that have left the sandbox and have no answer yet. */
  readonly open = new Map<number, Request>();
  private readonly queued: QueuedCall[] = [];
  private leaving: Request[] = [];
  private openCalls = 0;

  addCall(kind: CallKind, json: JSValueHandle, line?: number): number {
    const id = ++this.calls + this.sleeps;
    this.queued.push({ id, kind, json: json.dup(), line });
    return id;
  }

  addSleep(ms: number, line?: number): number {
    const id = this.calls + ++this.sleeps;
    this.leaving.push({ id, kind: 'sleep', ms, line });
    return id;
  }

  answered(id: number): void {
    if (this.open.get(id)!.kind !== 'sleep') this.openCalls--;
    this.open.delete(id);
  }

  /** The requests that may start now. */
  release(): Request[] {
    const calls = this.queued.splice(0, CALLS_AT_ONCE - this.openCalls);
    this.openCalls += calls.length;
    const released = this.leaving.concat(
      calls.map((call) => ({ ...call, json: call.json.consume((handle) => handle.toString()) })),
    );
    this.leaving = [];
    for (const request of released) this.open.set(request.id, request);
    return released;
  }
}
