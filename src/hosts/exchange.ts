import type { ClientRequest, IncomingMessage } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Connections } from './connections.js';
import { type HostResponse, TransportError } from './host-response.js';

export interface OutboundRequest {
  method: string;
  url: string;
  /** Names in lower case. */
  headers: Record<string, string>;
  body?: Buffer;
  signal?: AbortSignal;
  /** For connecting, and for each wait for bytes. */
  stallMs: number;
  deadlineMs: number;
}

const CHUNK = { chunkSize: 64 * 1024 };
const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', () => createUnzip(CHUNK)],
  ['x-gzip', () => createUnzip(CHUNK)],
  ['deflate', () => createUnzip(CHUNK)],
  ['br', () => createBrotliDecompress(CHUNK)],
]);

/** Sends one request and waits for the headers of its answer. */
export async function exchange(connections: Connections, request: OutboundRequest): Promise<HostResponse> {
  const { method, url, headers, body, signal } = request;
  if (signal?.aborted) throw new TransportError('The call was given up.', false);
  let outgoing: ClientRequest;
  try {
    // Node frames the body of a DELETE only when it is told the length.
    outgoing = connections.request(
      method,
      url,
      body ? { ...headers, 'content-length': body.length } : headers,
    );
  } catch (error) {
    throw new TransportError(`The request is not valid HTTP (${codeOf(error)}).`, false);
  }
  return new Exchange(outgoing, request).response();
}

class Exchange {
  private readonly stall: NodeJS.Timeout;
  private readonly deadline: NodeJS.Timeout;
  private readonly giveUp = (): void => this.abort('The call was given up.');
  private isConnected = false;
  /** False while the reader is busy with a chunk: that time is not the host's. */
  private isWaiting = true;
  private isFinished = false;
  private abortReason?: string;
  private body?: Readable;

  constructor(
    private readonly outgoing: ClientRequest,
    private readonly request: OutboundRequest,
  ) {
    const { stallMs, deadlineMs, signal } = request;
    // The socket keeps the process alive. A response that nobody reads must not.
    this.stall = setTimeout(() => {
      if (this.isWaiting) this.abort(`The host was silent for ${stallMs / 1000} s.`);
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
      this.outgoing
        .on('socket', (socket) => {
          if (this.outgoing.reusedSocket) this.isConnected = true;
          else socket.once('encrypted' in socket ? 'secureConnect' : 'connect', () => this.connected());
        })
        .on('response', (incoming) => resolve(this.receive(incoming)))
        .on('error', fail)
        .on('close', fail)
        .end(this.request.body);
    });
  }

  private connected(): void {
    this.isConnected = true;
    this.stall.refresh();
  }

  private receive(incoming: IncomingMessage): HostResponse {
    this.isConnected = true;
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
      throw this.explain(error);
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
  }

  private finish(): void {
    this.isFinished = true;
    clearTimeout(this.stall);
    clearTimeout(this.deadline);
    this.request.signal?.removeEventListener('abort', this.giveUp);
  }

  private explain(error: unknown): TransportError {
    const cause = this.isConnected ? 'The answer of the host broke off' : 'The host could not be reached';
    return new TransportError(this.abortReason ?? `${cause} (${codeOf(error)}).`, this.isConnected);
  }
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException | undefined)?.code ?? 'closed';
}
