import { parsesSoFar } from '../json/index.js';
import type { Sliced } from '../platform/index.js';
import type { Sought } from './echoes.js';
import { decodedFully, handleText } from './handles.js';
import { findSecrets, type JsonNode, JsonTree, type SecretHints } from './recognition/index.js';
import type { Origin, Secret, SecretWithOrigins } from './secret.js';
import type { TaskSecrets } from './task-secrets.js';

const ITEMS_PER_SLICE = 50;
const SAMPLE_BYTES = 16_384;
/** A value that a host repeats under many names may go back under this many of them. */
const MAX_ORIGINS = 64;

export interface HidingRules {
  origin: Pick<Origin, 'host' | 'operationId'>;
  /** Only the fields of a success are places to which a secret may go back. */
  isSuccess: boolean;
  sought: Sought;
  /** Absent if only known secrets are looked for. */
  recognise?: { hints: SecretHints; ruleFields: readonly string[] };
  /** The host's own credential gets no handle. It is masked, so that nothing can move it. */
  credential: readonly string[];
  /** Throws if the task may have no more secrets. */
  assertRoom(known: TaskSecrets): void;
}

type Place = Pick<Origin, 'field' | 'isNumber' | 'isEcho'>;

interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Replaces the secrets of one response by their handles, and notes each that it gives. */
export class Hiding {
  hasHidden = false;
  /** A handle stands for a secret in another encoding, so writing it back would not restore that text. */
  hasLostEncoding = false;
  private readonly given = new Map<string, SecretWithOrigins>();

  /** `known` is called only once there is something to look for or to hide. */
  constructor(
    private readonly known: () => TaskSecrets,
    private readonly hasKnown: boolean,
    private readonly rules: HidingRules,
  ) {}

  /** Those that have been given since the last call. They must be stored before anyone sees their handles. */
  takeGiven(): SecretWithOrigins[] {
    const given = [...this.given.values()];
    this.given.clear();
    return given;
  }

  /** For UTF-8 that looks like JSON. It gives the same buffer if nothing changed. The bytes before `from` are only context. */
  *inJson(json: Buffer, from = 0): Sliced<Buffer> {
    const { recognise } = this.rules;
    const found = recognise ? yield* findSecrets(json, recognise.hints, recognise.ruleFields) : [];
    const edits: Edit[] = [];
    for (const { start, end, value, field, isNumber } of found) {
      const handle = start < from ? undefined : this.handleFor(value, { field, isNumber });
      if (handle) edits.push({ start, end, text: isNumber ? `"${handle}"` : handle });
      if (edits.length % ITEMS_PER_SLICE === 0) yield;
    }
    const hidden = edited(json, edits);
    if (!this.mayEcho) return hidden;
    const text = hidden.toString();
    if (!this.known().echoes.occursIn(text, this.rules.sought)) return hidden;
    const isJson =
      from > 0 || parsesSoFar(hidden.toString('utf8', 0, SAMPLE_BYTES).trim(), false, 'json-lines');
    return isJson ? edited(hidden, yield* this.echoesInJson(hidden, from)) : Buffer.from(this.inText(text));
  }

  /** Replaces the secrets that are known. */
  inText(text: string, place: Place = {}, sought = this.rules.sought): string {
    if (!this.mayEcho) return text;
    let [result, copied] = ['', 0];
    for (const { secret, depth, start, end, isExact } of this.known().echoes.in(text, sought)) {
      this.give(secret, isExact ? { ...place, isEcho: true } : {});
      this.hasLostEncoding ||= !isExact;
      result += text.slice(copied, start) + handleText({ id: secret.id, depth });
      copied = end;
    }
    return result + text.slice(copied);
  }

  withoutPartAtEnd(text: string): string {
    return this.mayEcho ? this.known().echoes.withoutPartAtEnd(text, this.rules.sought) : text;
  }

  /** For bytes in which nothing can be replaced. */
  occursIn(bytes: Buffer): boolean {
    return this.mayEcho && this.known().echoes.occursIn(bytes.toString('latin1'), this.rules.sought);
  }

  /** Gives nothing for the host's own credential. */
  handleFor(value: string, place: Place): string | undefined {
    const { credential } = this.rules;
    if (credential.includes(value) || credential.includes(decodedFully(value).value)) return undefined;
    this.rules.assertRoom(this.known());
    const { secret, depth } = this.known().identify(value);
    this.give(secret, place);
    return handleText({ id: secret.id, depth });
  }

  get mayEcho(): boolean {
    return this.hasKnown || this.hasHidden;
  }

  private give(secret: Secret, place: Place): void {
    this.hasHidden = true;
    if (!this.given.has(secret.id)) this.given.set(secret.id, { ...secret, origins: [] });
    const { origins } = this.given.get(secret.id)!;
    const origin: Origin = { ...this.rules.origin, ...(this.rules.isSuccess && place) };
    if (origins.length < MAX_ORIGINS && !origins.some(({ field }) => field === origin.field))
      origins.push(origin);
  }

  /** Each string is searched as the value that it spells, so that the JSON stays whole. */
  private *echoesInJson(json: Buffer, from: number): Sliced<Edit[]> {
    const tree = new JsonTree(json);
    yield* tree.read();
    const edits: Edit[] = [];
    // A word that the request carried is no echo where it is the name of a field.
    const inKeys = { ...this.rules.sought, carried: new Set<string>() };
    const search = (start: number, end: number, place: Place, sought?: Sought): void => {
      const text = tree.textAt(start, end);
      const hidden = start < from ? text : this.inText(text, place, sought);
      if (hidden === text) return;
      const quoted = JSON.stringify(hidden);
      edits.push({ start, end, text: place.isNumber ? quoted : quoted.slice(1, -1) });
    };
    const pending = tree.roots.map((node): [JsonNode, string] => [node, '']).reverse();
    for (let count = 1, next; (next = pending.pop()); count++) {
      if (count % (20 * ITEMS_PER_SLICE) === 0) yield;
      const [{ kind, key, keySpan, start, end, children }, above] = next;
      const field = key ?? above;
      if (keySpan) search(keySpan.start, keySpan.end, { field: above }, inKeys);
      if (kind === 'string') search(start, end, { field });
      else if (kind === 'literal' && /^\d+$/.test(tree.textAt(start, end)))
        search(start, end, { field, isNumber: true });
      for (const child of children.toReversed()) pending.push([child, field]);
    }
    return edits;
  }
}

function edited(bytes: Buffer, edits: Edit[]): Buffer {
  if (edits.length === 0) return bytes;
  let copied = 0;
  const pieces = edits.flatMap(({ start, end, text }) => {
    const kept = bytes.subarray(copied, start);
    copied = end;
    return [kept, Buffer.from(text)];
  });
  return Buffer.concat([...pieces, bytes.subarray(copied)]);
}
