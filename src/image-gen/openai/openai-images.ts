import { Inject, Injectable } from '@nestjs/common';
import * as z from 'zod';
import { MIB, SETTINGS, type Settings } from '../../../config/index.js';
import { type HostResponse, TransportError } from '../../hosts/index.js';
import type { ImageRequest } from '../image-request.js';
import { CUT_OFF, type Failure, failureOfStatus, NOT_PNG, TOO_LARGE, UNREACHABLE } from './failures.js';
import { OpenAiTransport } from './openai-transport.js';

export const PROVIDER = 'openai';
export const MODEL = 'gpt-image-2';
export const GENERATIONS_URL = 'https://api.openai.com/v1/images/generations';

const PNG_START = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const PNG_END = Buffer.from('0000000049454e44ae426082', 'hex');

export interface Usage {
  textInputTokens: number;
  imageInputTokens: number;
  outputTokens: number;
}

export type Generation = ({ png: Buffer } | { failure: Failure }) & { usage?: Usage };

const tokens = z.int().min(0).max(1e9);
const usageSchema = z.object({
  usage: z.object({
    input_tokens: tokens,
    output_tokens: tokens,
    input_tokens_details: z.object({ image_tokens: tokens }).optional().catch(undefined),
  }),
});
const imageSchema = z.object({ data: z.array(z.object({ b64_json: z.string() })) });
const errorName = z.string().optional().catch(undefined);
const errorSchema = z.object({ error: z.object({ code: errorName, type: errorName }) });

/** Sends one generation request, once, and says what came of it. */
@Injectable()
export class OpenAiImages {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly transport: OpenAiTransport,
  ) {}

  async generate(
    key: string,
    { prompt, size, quality }: ImageRequest,
    mayLeave: () => boolean,
  ): Promise<Generation> {
    const { downloadMs } = this.settings.limits;
    try {
      const response = await this.transport.send({
        method: 'POST',
        url: GENERATIONS_URL,
        headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
        body: Buffer.from(
          JSON.stringify({ model: MODEL, prompt, size, quality, n: 1, output_format: 'png' }),
        ),
        // OpenAI is silent until the image is done, which can take minutes.
        stallMs: downloadMs,
        deadlineMs: downloadMs,
        mayLeave,
      });
      return await (response.status === 200 ? this.readImage(response) : readRefusal(response));
    } catch (error) {
      if (!(error instanceof TransportError)) throw error;
      return { failure: error.mayHaveBeenSent ? CUT_OFF : UNREACHABLE };
    }
  }

  private async readImage(response: HostResponse): Promise<Generation> {
    const { imageBytes } = this.settings.limits;
    const body = await readUpTo(response, (imageBytes * 4) / 3 + MIB);
    if (!body) return { failure: TOO_LARGE };
    const answer = jsonIn(body);
    const usage = usageIn(answer);
    const png = Buffer.from(imageSchema.safeParse(answer).data?.data[0]?.b64_json ?? '', 'base64');
    if (png.length > imageBytes) return { failure: TOO_LARGE, usage };
    const isPng = png.subarray(0, PNG_START.length).equals(PNG_START) && png.includes(PNG_END);
    return isPng ? { png, usage } : { failure: NOT_PNG, usage };
  }
}

async function readRefusal(response: HostResponse): Promise<Generation> {
  // The status alone settles whether anything was charged.
  const body = await readUpTo(response, MIB).catch(() => undefined);
  const names = body && errorSchema.safeParse(jsonIn(body)).data?.error;
  return { failure: failureOfStatus(response.status, names, response.headers['retry-after']) };
}

async function readUpTo(response: HostResponse, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let byteCount = 0;
  try {
    for await (const chunk of response.body) {
      byteCount += chunk.length;
      if (byteCount > maxBytes) return undefined;
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } finally {
    response.cancel();
  }
}

function jsonIn(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

function usageIn(answer: unknown): Usage | undefined {
  const usage = usageSchema.safeParse(answer).data?.usage;
  if (!usage) return undefined;
  const imageInputTokens = Math.min(usage.input_tokens_details?.image_tokens ?? 0, usage.input_tokens);
  return {
    textInputTokens: usage.input_tokens - imageInputTokens,
    imageInputTokens,
    outputTokens: usage.output_tokens,
  };
}
