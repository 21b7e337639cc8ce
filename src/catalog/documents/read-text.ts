import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { type Limits, MIB, StartError } from '../../../config/index.js';

export type DocumentLimits = Pick<Limits, 'documentBytes'>;

export function isUrl(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

/** A file or URL as messages show it. A URL's query or user name may hold a key. */
export function displayName(source: string): string {
  if (!isUrl(source) || !URL.canParse(source)) return source;
  const { origin, pathname } = new URL(source);
  return origin + pathname;
}

export function tooLarge(name: string, maxBytes: number, when = ''): StartError {
  const size = maxBytes % MIB === 0 ? `${maxBytes / MIB} MiB` : `${maxBytes} bytes`;
  return new StartError(`${name}: is over the limit of ${size}${when}. Use a smaller document.`);
}

/** The UTF-8 text of a file. */
export async function readText(file: string, limits: DocumentLimits): Promise<string> {
  try {
    if ((await stat(file)).size > limits.documentBytes) throw tooLarge(file, limits.documentBytes);
    return await textOf(createReadStream(file, { highWaterMark: 4 * MIB }), file, limits);
  } catch (error) {
    if (error instanceof StartError) throw error;
    throw new StartError(
      `${file}: cannot be read (${(error as NodeJS.ErrnoException).code}). Check the path.`,
    );
  }
}

export async function textOf(
  stream: AsyncIterable<Uint8Array>,
  name: string,
  limits: DocumentLimits,
): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > limits.documentBytes) throw tooLarge(name, limits.documentBytes);
    chunks.push(chunk);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new StartError(`${name}: is not UTF-8 text. Save it as UTF-8.`);
  }
}
