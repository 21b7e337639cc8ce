import Big from 'big.js';
import { z } from 'zod';
import type { Ledger } from './ledger.js';
import type { Trace } from './trace.js';

const TIMEOUT_MS = 5 * 60_000;
/** Room for what a provider's chat template adds to a request. */
const TEMPLATE_TOKENS = 1000;
const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'];

export interface Provider {
  baseUrl: string;
  apiKey?: string;
  maxTokens: number;
  maxTokensField: string;
}

/** Prices are in dollars per million tokens. */
export interface Model {
  name: string;
  inputUsd: string;
  outputUsd: string;
}

// Loose, because providers want their own fields, such as signed reasoning, back in the next request.
const ToolCall = z.looseObject({
  id: z.string(),
  function: z.looseObject({ name: z.string(), arguments: z.string() }),
});
const Choice = z.object({
  message: z.looseObject({ tool_calls: z.array(ToolCall).nullish() }),
  finish_reason: z.string().nullish(),
});
const Usage = z.object({
  prompt_tokens: z.int().min(1),
  completion_tokens: z.int().min(0),
  total_tokens: z.int().nullish(),
});
const Completion = z.object({ choices: z.array(Choice).min(1), usage: Usage.optional().catch(undefined) });

export type ToolCall = z.infer<typeof ToolCall>;
type Choice = z.infer<typeof Choice>;

/** One conversation with an OpenAI-compatible endpoint. No request is retried. */
export class Chat {
  tokens = 0;
  private readonly messages: object[] = [];

  constructor(
    private readonly provider: Provider,
    private readonly model: Model,
    private readonly books: { attempt: string; ledger: Ledger; trace: Trace },
  ) {}

  send(messages: object[], options: object): Promise<Choice> {
    const { maxTokens, maxTokensField } = this.provider;
    const { attempt, ledger, trace } = this.books;
    this.messages.push(...messages);
    const body = JSON.stringify({
      model: this.model.name,
      messages: this.messages,
      [maxTokensField]: maxTokens,
      ...options,
    });
    // A token is at least a byte.
    const most = this.price(Buffer.byteLength(body) + TEMPLATE_TOKENS, maxTokens);

    return ledger.spend(attempt, most, async (settle) => {
      for (const message of messages) trace.add('sent', JSON.stringify(message));
      const { status, text } = await this.post(body).catch((error) => {
        const reason = error.cause?.code ?? error.cause?.message ?? error.message;
        if (NEVER_CONNECTED.includes(reason)) settle(Big(0));
        throw new Error(`The provider gave no answer: ${reason}.`);
      });
      const shown = this.withoutKey(text);
      trace.add('received', shown);
      if (status >= 300 && status < 500 && status !== 408) settle(Big(0));
      const completion = status === 200 ? parseCompletion(text) : undefined;
      if (!completion)
        throw new Error(`The provider answered ${status} with no chat completion: ${shown.slice(0, 300)}`);

      if (completion.usage) settle(this.count(completion.usage));
      const [choice] = completion.choices;
      this.messages.push(choice.message);
      return choice;
    });
  }

  private async post(body: string): Promise<{ status: number; text: string }> {
    const { baseUrl, apiKey } = this.provider;
    const url = new URL(baseUrl);
    url.pathname = url.pathname.replace(/\/*$/, '/chat/completions');
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return { status: response.status, text: await response.text() };
  }

  /** A provider that refuses a key may quote it. */
  private withoutKey(text: string): string {
    return this.provider.apiKey ? text.replaceAll(this.provider.apiKey, '[key]') : text;
  }

  private count({ prompt_tokens: input, completion_tokens, total_tokens }: z.infer<typeof Usage>): Big {
    // Some providers count reasoning only in the total.
    const output = Math.max(completion_tokens, (total_tokens ?? 0) - input);
    this.tokens += input + output;
    return this.price(input, output);
  }

  private price(inputTokens: number, outputTokens: number): Big {
    const { inputUsd, outputUsd } = this.model;
    return Big(inputUsd).times(inputTokens).plus(Big(outputUsd).times(outputTokens)).times('1e-6');
  }
}

function parseCompletion(text: string): z.infer<typeof Completion> | undefined {
  try {
    return Completion.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
