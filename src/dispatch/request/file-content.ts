import { createHash } from 'node:crypto';
import type { Limits } from '../../../config/index.js';
import type { StreamedBody } from '../../hosts/index.js';
import { ByteBudget } from './limits.js';
import type { UploadFile } from './request-plan.js';

export const UPLOAD_ADVICE = 'Send fewer or smaller files, or ask an admin to raise limits.uploadBytes.';

export function uploadBudget({ uploadBytes }: Pick<Limits, 'uploadBytes'>): ByteBudget {
  return new ByteBudget(uploadBytes, '"body" and "files" together', UPLOAD_ADVICE);
}

export function byteSizeOf({ bytes }: UploadFile): number {
  return Buffer.isBuffer(bytes) ? bytes.length : bytes.byteSize;
}

export function sha256Of({ bytes }: UploadFile): string {
  return Buffer.isBuffer(bytes) ? createHash('sha256').update(bytes).digest('hex') : bytes.sha256;
}

/** One buffer if every piece is in memory, and otherwise a stream. */
export function joined(pieces: (Buffer | StreamedBody)[]): Buffer | StreamedBody {
  if (pieces.every((piece) => Buffer.isBuffer(piece))) return Buffer.concat(pieces);
  return {
    length: pieces.reduce((sum, { length }) => sum + length, 0),
    async *chunks() {
      for (const piece of pieces) yield* Buffer.isBuffer(piece) ? [piece] : piece.chunks();
    },
  };
}
