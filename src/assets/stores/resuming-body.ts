import { Readable } from 'node:stream';
import type { ByteRange, StoreReply } from './asset-store.js';

/**
 * A download that asks for the rest of its range when its connection breaks. A reader that pauses leaves the
 * connection idle, and both the SDK and the service close idle connections. It fails once a new request gives no bytes.
 */
export class ResumingBody extends Readable {
  private body!: Readable;
  private chunks!: AsyncIterator<Buffer, undefined>;
  private offset: number;
  private resumedAt?: number;

  constructor(
    body: Readable,
    private readonly range: NonNullable<StoreReply['sent']>,
    private readonly request: (rest: ByteRange) => Promise<StoreReply>,
  ) {
    super();
    this.offset = range.start;
    this.readFrom(body);
  }

  override _read(): void {
    this.nextChunk().then(
      (chunk) => this.push(chunk ?? null),
      (error: Error) => this.destroy(error),
    );
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.body.destroy();
    done(error);
  }

  private async nextChunk(): Promise<Buffer | undefined> {
    try {
      const { value } = await this.chunks.next();
      this.offset += value?.length ?? 0;
      return value;
    } catch (error) {
      if (this.destroyed || this.offset >= this.range.end) return undefined;
      if (this.offset === this.resumedAt) throw error;
      await this.requestRest();
      return this.nextChunk();
    }
  }

  private async requestRest(): Promise<void> {
    const { end, total } = this.range;
    const start = (this.resumedAt = this.offset);
    const { body, sent } = await this.request({ start, end });
    this.readFrom(body);
    if (this.destroyed) body.destroy();
    if (sent?.start !== start || sent.end !== end || sent.total !== total) {
      throw new Error('The store sent other bytes than the rest of the download');
    }
  }

  private readFrom(body: Readable): void {
    // A failure while nobody reads is thrown by the next read, and must not end the process meanwhile.
    this.body = body.on('error', () => {});
    this.chunks = body[Symbol.asyncIterator]();
  }
}
