import type { IncomingMessage } from 'node:http';
import type { Readable, Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip, type Zlib } from 'node:zlib';
import { KIB } from '../../config/index.js';
import { codeOf } from './transport-failures.js';

const CHUNK = { chunkSize: 64 * KIB };
const DECOMPRESSORS = new Map<string | undefined, () => Transform>([
  ['gzip', () => createUnzip(CHUNK)],
  ['x-gzip', () => createUnzip(CHUNK)],
  ['deflate', () => createUnzip(CHUNK)],
  ['br', () => createBrotliDecompress(CHUNK)],
]);

/** The message itself, unless it is compressed. Errors surface when the stream is read. */
export function decompressed(incoming: IncomingMessage): Readable {
  const decompressor = DECOMPRESSORS.get(incoming.headers['content-encoding']?.toLowerCase());
  if (!decompressor) return incoming;
  const stream = decompressor();
  // A `pipeline` would drop what had arrived before the connection broke.
  incoming.on('error', () => stream.end());
  stream.on('error', () => undefined).on('close', () => incoming.destroy());
  return incoming.pipe(stream);
}

/** Some hosts mark an empty body as compressed, which a decompressor takes for one that was cut off. */
export async function* chunksOf(body: Readable, incoming: IncomingMessage): AsyncGenerator<Buffer> {
  try {
    yield* body as AsyncIterable<Buffer>;
  } catch (error) {
    const isEmpty = incoming.complete && (body as Readable & Zlib).bytesWritten === 0;
    if (!isEmpty || codeOf(error) !== 'Z_BUF_ERROR') throw incoming.errored ?? error;
  }
  if (incoming.errored) throw incoming.errored;
}
