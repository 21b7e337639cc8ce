import { MIB } from '../../config/index.js';
import type { HostResponse } from '../hosts/index.js';
import { HEAD_BYTES } from './reference.js';

const RECHECK_MS = 1000;

/** A response body that is read in stages: first as much as decides what to do with it, then the rest. */
export class IncomingBody {
  /** Of all that has arrived. */
  byteSize = 0;
  isWhole = false;
  /** All of a body that had arrived in full before it was streamed. */
  whole?: Buffer;
  private stoppedBy?: unknown;
  private readonly source: AsyncIterator<Buffer>;
  private readonly firstChunks: Buffer[] = [];
  private held: Buffer[] = [];
  private watching?: { check: () => Promise<unknown>; checkedBytes: number; timer: NodeJS.Timeout };
  private checking?: Promise<unknown>;

  constructor(
    private readonly response: HostResponse,
    /** Told how much has arrived, while the body is being watched. */
    private readonly onProgress: (byteSize: number) => void,
  ) {
    this.source = response.body[Symbol.asyncIterator]();
  }

  /** All that is held in memory. */
  get bytes(): Buffer {
    if (this.held.length !== 1) this.held = [Buffer.concat(this.held)];
    return this.held[0]!;
  }

  /** The first bytes, whatever has become of the body since. */
  get start(): Buffer {
    return Buffer.concat(this.firstChunks, Math.min(this.byteSize, HEAD_BYTES));
  }

  /** Holds the body up to its end, or until it has more than `maxBytes`. True if it is whole and within them. */
  async endsWithin(maxBytes: number): Promise<boolean> {
    while (!this.isWhole && this.byteSize <= maxBytes) {
      const chunk = await this.next();
      if (chunk) this.held.push(chunk);
    }
    return this.byteSize <= maxBytes;
  }

  /** As {@link endsWithin}, but it only counts. */
  async discardUpTo(maxBytes: number): Promise<boolean> {
    while (!this.isWhole && this.byteSize <= maxBytes) await this.next();
    return this.byteSize <= maxBytes;
  }

  /** The whole body from its start. Of one that is still arriving, nothing is held any longer. */
  async *stream(): AsyncGenerator<Buffer> {
    if (this.isWhole) this.whole = this.bytes;
    yield* this.held.splice(0);
    for (let chunk; !this.isWhole && (chunk = await this.next());) yield chunk;
  }

  /** From now on, `check` runs for each MiB and each second; when it throws, the download stops. */
  watch(check: () => Promise<unknown>): void {
    if (this.isWhole) return;
    const checkOrStop = (): Promise<unknown> => check().catch((error: unknown) => this.stop(error));
    this.watching ??= {
      check: checkOrStop,
      checkedBytes: 0,
      timer: setInterval(() => void checkOrStop(), RECHECK_MS),
    };
  }

  /** Drops the connection, and makes reading throw `reason`. */
  stop(reason: unknown): void {
    this.stoppedBy ??= reason;
    this.close();
  }

  close(): void {
    clearInterval(this.watching?.timer);
    if (!this.isWhole) this.response.cancel();
  }

  private async next(): Promise<Buffer | undefined> {
    let step: IteratorResult<Buffer>;
    try {
      step = await this.source.next();
    } catch (error) {
      throw this.stoppedBy ?? error;
    }
    const chunk = step.done ? undefined : step.value;
    const arrived = this.byteSize + (chunk?.length ?? 0);
    if (this.watching && arrived - this.watching.checkedBytes > MIB) {
      this.watching.checkedBytes = this.byteSize;
      // The download goes on during one check, but never gets further ahead than that.
      await this.checking;
      this.checking = this.watching.check();
    }
    if (this.stoppedBy) throw this.stoppedBy;
    if (chunk && this.byteSize < HEAD_BYTES) this.firstChunks.push(chunk);
    this.byteSize = arrived;
    if (chunk && this.watching) this.onProgress(arrived);
    if (!chunk) {
      this.isWhole = true;
      this.close();
    }
    return chunk;
  }
}
