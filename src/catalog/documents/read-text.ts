import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { type Limits, MIB, StartError } from '../../../config/index.js';

export type DocumentLimits = Pick<Limits, 'documentBytes' | 'stallMs'>;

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

/** The UTF-8 text of a file or URL. */
export async function readText(source: string, limits: DocumentLimits): Promise<string> {
  const name = displayName(source);
  const chunks: Uint8Array[] = [];
  try {
    let size = 0;
    for await (const chunk of await (isUrl(source) ? openUrl : openFile)(source, limits)) {
      if ((size += chunk.length) > limits.documentBytes) throw tooLarge(name, limits.documentBytes);
      chunks.push(chunk);
    }
  } catch (error) {
    if (error instanceof StartError) throw error;
    const fix = isUrl(source) ? 'Check the address, and that its server is up' : 'Check the path';
    throw new StartError(`${name}: cannot be read (${causeOf(error)}). ${fix}.`);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new StartError(`${name}: is not UTF-8 text. Save it as UTF-8.`);
  }
}

async function openFile(file: string, limits: DocumentLimits): Promise<AsyncIterable<Uint8Array>> {
  if ((await stat(file)).size > limits.documentBytes) throw tooLarge(file, limits.documentBytes);
  return createReadStream(file, { highWaterMark: 4 * MIB });
}

async function openUrl(url: string, limits: DocumentLimits): Promise<AsyncIterable<Uint8Array>> {
  const response = await fetch(url, {
    headers: { accept: 'application/json, application/yaml, */*' },
    signal: AbortSignal.timeout(2 * limits.stallMs),
  });
  const isTooLarge = Number(response.headers.get('content-length')) > limits.documentBytes;
  if (response.ok && response.body && !isTooLarge) return response.body;
  await response.body?.cancel();
  if (response.ok && isTooLarge) throw tooLarge(displayName(url), limits.documentBytes);
  throw new StartError(
    `${displayName(url)}: answered ${response.status}. No credential is sent for a document; if it needs one, save it as a file.`,
  );
}

function causeOf(error: unknown): string {
  const { name, code, cause } = error as { name: string; code?: unknown; cause?: { code?: string } };
  return cause?.code ?? (typeof code === 'string' ? code : name);
}
