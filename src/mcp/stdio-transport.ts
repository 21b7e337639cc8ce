import { EventEmitter, once } from 'node:events';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { type JSONRPCMessage, parseJSONRPCMessage } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import type { Limits } from '../../config/index.js';
import {
  asObject,
  cannotFit,
  invalidArguments,
  JsonMeter,
  parseIncoming,
  requestTooLarge,
  toProblem,
} from '../platform/index.js';
import { maxCallBytes } from '../tools/index.js';
import { refusalOf } from './json-rpc.js';
import type { McpRequest } from './mcp-caller.js';

const NEWLINE = 0x0a;

/** One line of input. Once it is too large its bytes are dropped, and it is read on only for its id. */
class Line {
  private readonly meter = new JsonMeter();
  private readonly chunks: Buffer[] = [];
  private byteSize = 0;

  constructor(private readonly limits: Limits) {}

  get isBlank(): boolean {
    return this.meter.structureBytes === 0;
  }

  get id(): unknown {
    try {
      return asObject(JSON.parse(this.meter.topLevel)).id;
    } catch {
      return null;
    }
  }

  add(chunk: Buffer): void {
    this.meter.add(chunk);
    this.byteSize += chunk.length;
    if (this.isTooLarge) this.chunks.length = 0;
    else this.chunks.push(chunk);
  }

  async parse(): Promise<JSONRPCMessage> {
    if (this.isTooLarge) throw requestTooLarge(this.limits.requestBytes);
    const value = await parseIncoming(Buffer.concat(this.chunks));
    try {
      return parseJSONRPCMessage(value);
    } catch {
      throw invalidArguments('Send one JSON-RPC 2.0 message on each line.');
    }
  }

  private get isTooLarge(): boolean {
    return this.byteSize > maxCallBytes(this.limits) || cannotFit(this.meter, this.limits);
  }
}

/**
 * Writes as the SDK's transport does, but reads for itself. The SDK's rounds numbers, answers
 * no line that it cannot parse, and closes at one that is too long.
 */
export class StdioTransport extends StdioServerTransport {
  /** `serveStdio` keeps `onclose` for itself, and does not tell its caller when the connection has ended. */
  readonly closing = new AbortController();
  /** Tells, under a request's id as JSON, whether its result was written. */
  private readonly answers = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly input: Readable,
    output: Writable,
    private readonly limits: Limits,
  ) {
    super(new PassThrough(), output);
  }

  override async start(): Promise<void> {
    await super.start();
    void this.readLines()
      .catch((error: Error) => this.closing.signal.aborted || this.onerror?.(error))
      .finally(() => this.close());
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    let isAnswered = false;
    try {
      await super.send(message);
      isAnswered = 'result' in message;
    } finally {
      if (!('method' in message)) this.answers.emit(JSON.stringify(message.id), isAnswered);
    }
  }

  /** The SDK sends no answer to a request that has been cancelled. */
  whenAnswered({ id, signal }: McpRequest): Promise<boolean> {
    return once(this.answers, JSON.stringify(id), { signal }).then(
      ([isAnswered]) => isAnswered as boolean,
      () => false,
    );
  }

  override async close(): Promise<void> {
    await super.close();
    this.closing.abort();
    this.input.destroy();
  }

  private async readLines(): Promise<void> {
    let line = new Line(this.limits);
    for await (let chunk of this.input as AsyncIterable<Buffer>) {
      for (let end; (end = chunk.indexOf(NEWLINE)) !== -1; chunk = chunk.subarray(end + 1)) {
        line.add(chunk.subarray(0, end));
        if (!line.isBlank) await this.deliver(line);
        line = new Line(this.limits);
      }
      line.add(chunk);
    }
  }

  private deliver(line: Line): Promise<void> {
    return line.parse().then(
      (message) => this.onmessage?.(message),
      (error: unknown) => this.send(refusalOf(toProblem(error), line.id)),
    );
  }
}
