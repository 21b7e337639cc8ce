import type { FastifyRequest } from 'fastify';
import getRawBody from 'raw-body';
import { MAX_NESTING } from '../../../config/index.js';
import { JsonTooDeepError, parseJson } from '../json.js';
import { invalidArguments, Problem } from '../problem.js';

// Room for the envelope around a value that may itself use all of its levels.
const ENVELOPE_LEVELS = 8;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Told how many more bytes a request's body takes, as early as that is known; it may throw to refuse. */
type BodyMeter = (bytes: number) => void;

const meters = new WeakMap<FastifyRequest, BodyMeter>();
const parsedBodies = new WeakMap<FastifyRequest, Promise<unknown>>();

export function meterBody(request: FastifyRequest, meter: BodyMeter): void {
  meters.set(request, meter);
}

/** Hatchway's routes read their bodies themselves, after the guards, so a refused caller costs no memory. */
export async function readBody(request: FastifyRequest, maxBytes: number): Promise<Buffer> {
  const { headers } = request.raw;
  if ((headers['content-encoding'] ?? 'identity') !== 'identity') {
    throw Problem.of('unsupported_encoding', 'Send the request body uncompressed.');
  }
  const declared = Number(headers['content-length'] ?? 0);
  const meter = meters.get(request);
  if (declared <= maxBytes) meter?.(declared);
  const body = await getRawBody(request.raw, { limit: maxBytes, length: headers['content-length'] }).catch(
    (error: { type?: string }) => {
      // Left paused, the connection would hang a client that sends everything before it reads.
      request.raw.resume();
      throw error.type === 'entity.too.large'
        ? Problem.of('request_too_large', `The request is over ${maxBytes} bytes. Send less in one request.`)
        : Problem.of('request_incomplete', 'The request ended before its body did. Send it again.');
    },
  );
  if (body.length > declared) meter?.(body.length - declared);
  return body;
}

/** The body as JSON with its digits kept, whatever its declared type. An empty body is `{}`. It is read only once. */
export function readJsonBody(
  request: FastifyRequest,
  maxBytes: number,
  { required = false } = {},
): Promise<unknown> {
  let parsed = parsedBodies.get(request);
  if (!parsed)
    parsedBodies.set(
      request,
      (parsed = readBody(request, maxBytes).then((body) => parseBody(body, required))),
    );
  return parsed;
}

/** For an interceptor: later readers get `body` in place of what was sent. */
export function replaceJsonBody(request: FastifyRequest, body: unknown): void {
  parsedBodies.set(request, Promise.resolve(body));
}

function parseBody(body: Buffer, required: boolean): unknown {
  if (required && body.length === 0) throw invalidArguments('The request has no body. Send JSON.');
  try {
    return body.length === 0 ? {} : parseJson(utf8.decode(body), MAX_NESTING + ENVELOPE_LEVELS);
  } catch (error) {
    if (error instanceof JsonTooDeepError) throw tooDeep();
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const where = position ? ` near character ${position}` : '';
    throw invalidArguments(`The request body is not valid JSON in UTF-8${where}. Send one JSON object.`);
  }
}

export function tooDeep(): Problem {
  return invalidArguments(`JSON may be nested at most ${MAX_NESTING} levels deep. Send a flatter value.`);
}
