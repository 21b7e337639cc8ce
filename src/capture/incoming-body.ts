import { MIB } from '../../config/index.js';
import type { HostResponse } from '../hosts/index.js';
import type { BodyScreen } from './body-screen.js';
import { HEAD_BYTES } from './reference.js';

export type BodySource = Pick<HostResponse, 'body' | 'cancel' | 'declaredBytes'>;

const RECHECK_MS = 1000;

/** A response body that is read in stages: first as much as decides what to do with it, then the rest. */
export class IncomingBody {
  /** Of all that has arrived. */
  byteSize = 0;
  isWhole = false;
  /** All of a body that had arrived in full before it was streamed. */
  whole?: Buffer;
  private isScreened = false;
  private stoppedBy?: unknown;
  private readonly source: AsyncIterator<Buffer>;
  private firstChunks: Buffer[] = [];
  private lastChunks: Buffer[] = [];
  private held: Buffer[] = [];
  private watching?: { check: () => Promise<unknown>; checkedBytes: number; timer: NodeJS.Timeout };
  private checking?: Promise<unknown>;

  constructor(
    private readonly response: BodySource,
    /** Told how much has arrived, while the body is being watched. */
    private readonly onProgress: (byteSize: number) => void,
    private readonly screening?: BodyScreen,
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
    return Buffer.concat(this.firstChunks.map((chunk) => chunk.subarray(0, HEAD_BYTES))).subarray(
      0,
      HEAD_BYTES,
    );
  }

  /** Passes what is held through the screen. It must come before any of that is shown or stored. */
  async screen(): Promise<void> {
    if (!this.screening || this.isScreened) return;
    const { bytes } = this;
    this.held = this.firstChunks = [];
    const screened = await this.screening.held(bytes, this.isWhole);
    this.isScreened = true;
    [this.held, this.firstChunks] = [[screened], [screened]];
    if (this.isWhole) this.byteSize = screened.length;
  }

  /** The last bytes that have arrived. */
  get end(): Buffer {
    return Buffer.concat(this.lastChunks).subarray(-HEAD_BYTES);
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

  /** The whole body from its start, screened. Of one that is still arriving, nothing is held any longer. */
  async *stream(): AsyncGenerator<Buffer> {
    if (this.isWhole) {
      await this.screen();
      yield (this.whole = this.bytes);
      return;
    }
    this.isScreened = true;
    this.firstChunks = [];
    let byteSize = 0;
    for await (const chunk of this.screening?.streamed(this.rest()) ?? this.rest()) {
      if (byteSize < HEAD_BYTES) this.firstChunks.push(chunk);
      byteSize += chunk.length;
      yield chunk;
    }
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

  private async *rest(): AsyncGenerator<Buffer> {
    yield* this.held.splice(0);
    for (let chunk; !this.isWhole && (chunk = await this.next());) yield chunk;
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
    if (chunk && !this.isScreened && this.byteSize < HEAD_BYTES) this.firstChunks.push(chunk);
    if (chunk) this.lastChunks = [...this.lastChunks.slice(-2), chunk];
    this.byteSize = arrived;
    if (chunk && this.watching) this.onProgress(arrived);
    if (!chunk) {
      this.isWhole = true;
      this.close();
    }
    return chunk;
  }
}
