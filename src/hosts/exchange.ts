import type { ClientRequest, IncomingMessage } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip, type Gunzip } from 'node:zlib';
import { type HostResponse, TransportError } from './host-response.js';
import type { SocketPool } from './socket-pool.js';
import { codeOf, explainFailure } from './transport-failures.js';

export interface OutboundRequest {
  method: string;
  url: string;
  /** Names in lower case. */
  headers: Record<string, string>;
  body?: Buffer;
  signal?: AbortSignal;
  /** Asked once the connection is ready, and before each further piece of the body. False drops the connection. */
  mayLeave?: () => boolean;
  /** For connecting, and for each wait for bytes. */
  stallMs: number;
  deadlineMs: number;
}

const SLOW_HOST = 'If it needs longer, an admin can raise its timeoutSeconds.';
const PIECE_BYTES = 64 * 1024;
const CHUNK = { chunkSize: PIECE_BYTES };
const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', () => createUnzip(CHUNK)],
  ['x-gzip', () => createUnzip(CHUNK)],
  ['deflate', () => createUnzip(CHUNK)],
  ['br', () => createBrotliDecompress(CHUNK)],
]);

/** Sends one request and waits for the headers of its answer. */
export async function exchange(pool: SocketPool, request: OutboundRequest): Promise<HostResponse> {
  const { method, url, headers, body, signal, stallMs } = request;
  if (signal?.aborted) throw new TransportError('The call was given up.', false);
  let outgoing: ClientRequest;
  try {
    // Node frames the body of a DELETE only when it is told the length.
    const framed = body ? { ...headers, 'content-length': body.length } : headers;
    outgoing = pool.request(method, url, framed, stallMs);
  } catch (error) {
    throw new TransportError(`The request is not valid HTTP (${codeOf(error)}).`, false);
  }
  return new Exchange(outgoing, request).response();
}

class Exchange {
  private readonly stall: NodeJS.Timeout;
  private readonly deadline: NodeJS.Timeout;
  private readonly giveUp = (): void => this.abort('The call was given up.');
  private hasBegun = false;
  /** False while the reader is busy with a chunk: that time is not the host's. */
  private isWaiting = true;
  private isFinished = false;
  private abortReason?: string;
  private body?: Readable;
  private fail?: () => void;

  constructor(
    private readonly outgoing: ClientRequest,
    private readonly request: OutboundRequest,
  ) {
    const { stallMs, deadlineMs, signal } = request;
    // The socket keeps the process alive. A response that nobody reads must not.
    this.stall = setTimeout(() => {
      if (this.isWaiting) this.abort(`The host was silent for ${stallMs / 1000} s. ${SLOW_HOST}`);
    }, stallMs).unref();
    this.deadline = setTimeout(
      () => this.abort(`The host took over ${deadlineMs / 1000} s.`),
      deadlineMs,
    ).unref();
    signal?.addEventListener('abort', this.giveUp);
  }

  response(): Promise<HostResponse> {
    return new Promise((resolve, reject) => {
      const fail = (error?: Error): void => {
        if (this.body) return;
        this.finish();
        reject(this.explain(error));
      };
      // A request that still waits for its tunnel reports nothing when it is destroyed.
      this.fail = fail;
      this.outgoing
        .on('socket', (socket) => {
          // Node holds even the headers back until the first write, so nothing leaves before this.
          if (this.outgoing.reusedSocket) this.write(0);
          else socket.once('encrypted' in socket ? 'secureConnect' : 'connect', () => this.write(0));
        })
        .on('response', (incoming) => resolve(this.receive(incoming)))
        .on('error', fail)
        .on('close', fail);
    });
  }

  /** One piece at a time, so that a process that wakes from a long pause does not finish its request. */
  private write(offset: number): void {
    const { body, mayLeave } = this.request;
    if (this.isFinished) return void this.outgoing.destroy();
    if (mayLeave?.() === false)
      return this.abort('Hatchway lost touch with its database for too long to send safely.');
    this.hasBegun = true;
    this.stall.refresh();
    const end = offset + PIECE_BYTES;
    if (!body || end >= body.length) this.outgoing.end(body?.subarray(offset));
    else this.outgoing.write(body.subarray(offset, end), (error) => error || this.write(end));
  }

  private receive(incoming: IncomingMessage): HostResponse {
    this.isWaiting = false;
    const status = incoming.statusCode!;
    const { 'set-cookie': _cookies, ...headers } = incoming.headers as Record<string, string>;
    const isBodiless = this.request.method === 'HEAD' || status === 204 || status === 304;
    const length = isBodiless ? '0' : headers['content-length'];
    const decompressor =
      length !== '0' && DECOMPRESSORS.get(headers['content-encoding']?.toLowerCase() ?? '');
    // Errors surface when the body is read.
    this.body = decompressor ? pipeline(incoming, decompressor(), () => undefined) : incoming;
    return {
      status,
      headers,
      declaredBytes: decompressor || length === undefined ? undefined : Number(length),
      body: this.chunks(this.body, incoming),
      cancel: () => this.abort('The download was cancelled.'),
    };
  }

  private async *chunks(body: Readable, incoming: IncomingMessage): AsyncGenerator<Buffer> {
    try {
      if (body === incoming && incoming.complete && !incoming.destroyed) {
        // Most answers arrive whole with their headers, and need no stream machinery.
        const whole = incoming.read() as Buffer | null;
        incoming.resume();
        this.finish();
        if (whole) yield whole;
        return;
      }
      this.wait();
      for await (const chunk of body) {
        this.isWaiting = false;
        yield chunk as Buffer;
        this.wait();
      }
    } catch (error) {
      // Some hosts mark an empty body as compressed.
      const isEmpty =
        incoming.complete && codeOf(error) === 'Z_BUF_ERROR' && (body as Gunzip).bytesWritten === 0;
      if (!isEmpty) throw this.explain(error);
    } finally {
      this.finish();
    }
  }

  private wait(): void {
    this.isWaiting = true;
    if (!this.isFinished) this.stall.refresh();
  }

  private abort(reason: string): void {
    if (this.isFinished) return;
    this.abortReason = reason;
    this.finish();
    this.body?.destroy();
    this.outgoing.destroy();
    this.fail?.();
  }

  private finish(): void {
    this.isFinished = true;
    clearTimeout(this.stall);
    clearTimeout(this.deadline);
    this.request.signal?.removeEventListener('abort', this.giveUp);
  }

  private explain(error: unknown): TransportError {
    return this.abortReason
      ? new TransportError(this.abortReason, this.hasBegun)
      : explainFailure(error, this.hasBegun);
  }
}
