import { WorkspaceFault } from '../workspace-fault.js';
import type { ChunkWriter } from '../workspace-type.js';
import { FILE_MARKER } from './helper-source.js';

const SIZE_LINE = new RegExp(`\\n${FILE_MARKER}(\\d{1,15})\\n`);
const LONGEST_SIZE_LINE = FILE_MARKER.length + 17;

/** Takes the file that the helper streams out of a command's output, which a login shell may have added to. */
export class FileInOutput {
  /** Unknown until the line with the size has come. */
  private missingBytes?: number;
  private seen = '';

  constructor(
    private readonly maxBytes: number,
    private readonly write: ChunkWriter,
  ) {}

  get isWhole(): boolean {
    return this.missingBytes === 0;
  }

  /** Writes the part of a chunk that is the file's, and gives the rest. */
  async sift(chunk: Buffer): Promise<Buffer> {
    const start = this.missingBytes === undefined ? this.findStart(chunk) : 0;
    if (!this.missingBytes) return chunk;
    const part = chunk.subarray(start, start + this.missingBytes);
    this.missingBytes -= part.length;
    await this.write(part);
    return Buffer.concat([chunk.subarray(0, start), chunk.subarray(start + part.length)]);
  }

  private findStart(chunk: Buffer): number {
    const before = this.seen.slice(-LONGEST_SIZE_LINE);
    this.seen = before + chunk.toString('latin1');
    const line = SIZE_LINE.exec(this.seen);
    if (!line) return chunk.length;
    this.missingBytes = Number(line[1]);
    if (this.missingBytes > this.maxBytes) throw new WorkspaceFault('too_large');
    return line.index + line[0].length - before.length;
  }
}
