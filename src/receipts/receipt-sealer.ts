import { Injectable } from '@nestjs/common';
import {
  canonicalJson,
  type JsonObject,
  parseJson,
  RawJson,
  Sealer,
  stringifyJson,
} from '../platform/index.js';

interface CallKey {
  runId: string;
  callId: string;
}

/** Keeps what a receipt holds unreadable, and bound to its own run and call. */
@Injectable()
export class ReceiptSealer {
  constructor(private readonly sealer: Sealer) {}

  argumentsDigest(runId: string, tool: string, args: unknown): string {
    return this.sealer.digest(canonicalJson(args), ['arguments', runId, tool]);
  }

  writeDigest(host: string, fingerprint: string): string {
    return this.sealer.digest(fingerprint, ['write', host]);
  }

  /** A host's JSON follows on a line of its own, unparsed, so that a replay gives the same bytes. */
  sealResult({ runId, callId }: CallKey, result: JsonObject): Buffer {
    const { data } = result;
    const isRaw = data instanceof RawJson;
    // A line break in JSON is only ever white space.
    const fields = stringifyJson(isRaw ? { ...result, data: null } : result).replaceAll('\n', ' ');
    const text = isRaw ? `${fields}\n${data.text}` : fields;
    return this.sealer.seal(text, ['result', runId, callId]);
  }

  openResult({ runId, callId }: CallKey, sealed: Buffer): JsonObject {
    const text = this.sealer.open(sealed, ['result', runId, callId]);
    const lineEnd = text.indexOf('\n');
    if (lineEnd === -1) return parseJson(text) as JsonObject;
    return {
      ...(parseJson(text.slice(0, lineEnd)) as JsonObject),
      data: new RawJson(text.slice(lineEnd + 1)),
    };
  }

  sealTarget({ runId, callId }: CallKey, target: string): Buffer {
    return this.sealer.seal(target, ['target', runId, callId]);
  }

  openTarget({ runId, callId }: CallKey, sealed: Buffer): string {
    return this.sealer.open(sealed, ['target', runId, callId]);
  }
}
