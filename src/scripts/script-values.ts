import { Inject, Injectable } from '@nestjs/common';
import { MAX_NESTING, SETTINGS, type Settings } from '../../config/index.js';
import { AssetWriter } from '../assets/index.js';
import { cutText, describeAsset, HEAD_BYTES } from '../capture/index.js';
import { type ErrorCode, type JsonObject, parseJson, RawJson, toProblem } from '../platform/index.js';
import type { ToolCall } from '../tools/index.js';

const PREVIEW_BYTES = 2000;

/** Shows a script's value inline or as an artifact. */
@Injectable()
export class ScriptValues {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly writer: AssetWriter,
  ) {}

  /** The script's work is done, so a value that cannot be shown is reported, and is no reason to run it again. */
  async show(call: ToolCall, json: string, isSensitive: boolean): Promise<JsonObject> {
    const { inlineBytes, sensitiveResponseBytes } = this.settings.limits;
    const maxInline = isSensitive ? sensitiveResponseBytes : inlineBytes;
    if (Buffer.byteLength(json) <= maxInline && isShallow(json)) return { value: new RawJson(json) };
    const lost = (error: ErrorCode, cause: string): JsonObject => ({
      ok: false,
      error,
      message: `The script completed, but only the start of its value can be shown. ${cause}`,
      preview: cutText(json.slice(0, PREVIEW_BYTES), PREVIEW_BYTES),
    });
    if (isSensitive)
      return lost('api_response_too_large', 'It read a sensitive response, so its value is never stored.');
    try {
      return await this.store(call, Buffer.from(json));
    } catch (error) {
      const { code, detail } = toProblem(error);
      return lost(code as ErrorCode, detail);
    }
  }

  private async store(call: ToolCall, bytes: Buffer): Promise<JsonObject> {
    const { inlineBytes, smallCaptureBytes } = this.settings.limits;
    const { runId, companyId, agentId, responsibleUserId } = call.run;
    const asset = await this.writer.write({
      row: {
        kind: 'snapshot',
        companyId,
        runId,
        agentId,
        responsibleUserId,
        contentType: 'application/json',
      },
      charge: { runId, byteSize: bytes.length <= smallCaptureBytes ? bytes.length : undefined },
      content: () => [bytes],
      confirm: () => call.recheck(),
    });
    return describeAsset(asset, bytes.subarray(0, HEAD_BYTES), inlineBytes);
  }
}

/** A result is parsed again when it is replayed, and by clients whose parsers recurse. */
function isShallow(json: string): boolean {
  try {
    parseJson(json, MAX_NESTING);
    return true;
  } catch {
    return false;
  }
}
