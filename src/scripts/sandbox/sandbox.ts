import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { MIB } from '../../../config/index.js';
import { cpuFault } from './faults.js';
import type { Answer, Input, SandboxLimits, Start, Turn } from './protocol.js';

const WORKER_FILE = new URL('./worker.js', import.meta.url);

// The machine stops itself at its CPU limit, but not inside a slow built-in. Then its thread is ended.
const GRACE_MS = 500;
// Ending the thread is the one sure way to give a large heap back at once.
const MAX_REUSED_BYTES = 32 * MIB;
// QuickJS checks its own stack, which works only while the thread's is not used up first.
const STACK_MIB = 16;

/** A thread that runs one script at a time, a turn at a time. */
export class Sandbox {
  private cpuMsLeft = 0;
  private isReusable = true;

  private constructor(
    private readonly worker: Worker,
    private readonly limits: SandboxLimits,
  ) {
    worker.on('error', () => (this.isReusable = false));
  }

  static async open(limits: SandboxLimits): Promise<Sandbox> {
    const resourceLimits = { stackSizeMb: STACK_MIB };
    const worker = new Worker(WORKER_FILE, { workerData: limits, env: {}, execArgv: [], resourceLimits });
    await once(worker, 'message');
    worker.unref();
    return new Sandbox(worker, limits);
  }

  /** Each turn rejects with an `AbortError` once `signal` is aborted. */
  start(start: Start, signal: AbortSignal): Promise<Turn> {
    this.cpuMsLeft = this.limits.cpuMs;
    return this.turn({ start }, signal);
  }

  answer(answer: Answer, signal: AbortSignal): Promise<Turn> {
    return this.turn({ answer }, signal);
  }

  /** Forgets the script, and says whether another can be started. */
  reset(): boolean {
    if (this.isReusable) this.worker.postMessage({ reset: true } satisfies Input);
    return this.isReusable;
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }

  private async turn(input: Input, signal: AbortSignal): Promise<Turn> {
    signal.throwIfAborted();
    this.isReusable = false;
    this.worker.postMessage(input);
    let timer: NodeJS.Timeout | undefined;
    const overrun = new Promise<[Turn]>((resolve) => {
      const ending = { fault: cpuFault(this.limits) };
      const turn = { requests: [], ending, cpuMsLeft: 0, memoryBytes: Infinity };
      timer = setTimeout(resolve, this.cpuMsLeft + GRACE_MS, [turn]);
    });
    try {
      const [turn] = await Promise.race([
        once(this.worker, 'message', { signal }) as Promise<[Turn]>,
        overrun,
      ]);
      this.cpuMsLeft = turn.cpuMsLeft;
      this.isReusable = turn.memoryBytes <= MAX_REUSED_BYTES;
      return turn;
    } finally {
      clearTimeout(timer);
    }
  }
}
