import { Injectable } from '@nestjs/common';
import { invalidArguments, Problem, quoted } from '../../errors/index.js';
import {
  encoded,
  HANDLE,
  HANDLE_PREFIX,
  holdsEncodedHandle,
  parseHandle,
  Secrets,
} from '../../secrets/index.js';
import type { ToolCall } from '../../tools/index.js';
import { textsOf, withHandlesFilled } from '../handles/handle-places.js';
import { type HandlePlace, type HandleUse, homeOf } from '../handles/secret-moves.js';
import type { PreparedRequest } from '../host-request.js';
import { PrepareStage } from './prepare.stage.js';

/** Makes a second form of a request that has handles, with their values. Only rules and the host ever see that one. */
@Injectable()
export class FillStage {
  constructor(
    private readonly preparing: PrepareStage,
    private readonly secrets: Secrets,
  ) {}

  async fill(call: ToolCall, request: PreparedRequest): Promise<PreparedRequest> {
    // The answer to a write must not depend on the database, so what it may echo is read now.
    const knownSecrets = await this.secrets.knownTo(call.run);
    const texts = textsOf(request);
    if (knownSecrets) assertNoneDisguised(request, texts, (id) => knownSecrets.has(id));
    if (!texts.some((text) => text.includes(HANDLE_PREFIX)))
      return knownSecrets ? { knownSecrets, ...request } : request;

    const handles = new Set(texts.flatMap((text) => text.match(HANDLE) ?? []));
    const ids = new Set([...handles].flatMap((handle) => parseHandle(handle)?.id ?? []));
    const held = await this.secrets.heldBy(call.run, [...ids]);
    const uses = new Map<string, HandleUse>();
    const args = withHandlesFilled(request, (handle, place) => {
      const { id = '', depth = 0 } = parseHandle(handle) ?? {};
      const secret = held.get(id);
      if (!secret) throw unknownHandle(handle);
      const use = { handle, place, origins: secret.origins };
      uses.set(JSON.stringify([handle, place]), use);
      const text = encoded(secret.value, depth);
      assertFitsText(request, text, place);
      return { text, isNumber: depth === 0 && homeOf(use, request.host.name)?.isNumber };
    });
    if (uses.size === 0) return { ...request, knownSecrets };

    const filled = await this.preparing.prepareAgain(call, request, args).catch((error: unknown) => {
      throw error instanceof Problem ? cannotBeFilled(error) : error;
    });
    return {
      ...request,
      knownSecrets: knownSecrets ?? this.secrets.copyOf(call.run),
      filled: { request: filled, ids, uses: [...uses.values()] },
    };
  }
}

/** The host would store the handle itself, in place of the secret that was meant. */
function assertNoneDisguised(
  { files = [] }: PreparedRequest,
  texts: string[],
  isKnown: (id: string) => boolean,
): void {
  const holdsKnown = (text: string): boolean =>
    [...text.matchAll(HANDLE)].some(([, id]) => id && isKnown(id));
  for (const { bytes } of files) {
    if (Buffer.isBuffer(bytes) && bytes.includes(HANDLE_PREFIX) && holdsKnown(bytes.toString('latin1')))
      throw handleInFile();
  }
  if (files.length > 0 || !texts.some(holdsEncodedHandle)) return;
  throw invalidArguments(
    "The request holds the base64 or hex of a secret's handle, and not of the secret. In a script, secrets.toBase64(handle) gives a handle for the secret's base64.",
  );
}

/** A body that is given as YAML text has no fields, so nothing says how the value would have to be quoted. */
function assertFitsText({ body }: PreparedRequest, value: string, place: HandlePlace): void {
  if (place.in !== 'body' || place.field !== '' || !/[/+-]yaml\b/i.test(body?.contentType ?? '')) return;
  if (body?.plan.kind === 'text' && parseHandle(body.plan.text)) return;
  if (/^[\w+/=.-]*$/.test(value)) return;
  throw invalidArguments('This secret cannot be written into YAML text safely. Send "body" as an object.');
}

function unknownHandle(handle: string): Problem {
  return Problem.of(
    'unknown_secret',
    `${quoted(handle)} is no handle of this task, agent and user, or it has lapsed. Nothing was sent. Read the secret again, and use the handle that you are given.`,
  );
}

function handleInFile(): Problem {
  return invalidArguments(
    'A file holds a secret\'s handle, which is not filled in there. Send that content in "body" instead.',
  );
}

/** The refusal's own words may quote a value. */
function cannotBeFilled({ code }: Problem): Problem {
  return invalidArguments(
    `With its secrets filled in, this request cannot be sent (${code}). A header takes one line of ASCII, and a path or a query only a short value. Send the secret in the body, or as its base64.`,
  );
}
