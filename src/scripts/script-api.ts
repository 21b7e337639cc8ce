import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { ApiCalls, CallApiArguments, itemsJson, Pager, type RequestOptions } from '../dispatch/index.js';
import type { Walk } from '../paging/index.js';
import { asObject, type JsonObject, parseDto, RawJson, stringifyJson } from '../platform/index.js';
import { type ToolCall, ToolRegistry } from '../tools/index.js';

export type WriteOptions = Pick<RequestOptions, 'step' | 'beforeWrite'>;

export interface ApiAnswer {
  result: JsonObject;
  /** What the script is given, if that is not the result itself. */
  given?: unknown;
}

/** What stands behind a script's `api`: the same code as behind the tools, with more held in memory. */
@Injectable()
export class ScriptApi {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly calls: ApiCalls,
    private readonly pager: Pager,
    private readonly registry: ToolRegistry,
  ) {}

  async call(call: ToolCall, given: unknown, options: WriteOptions): Promise<ApiAnswer> {
    const result = await this.calls.perform(call, parseDto(CallApiArguments, given, { repair: true }), {
      ...options,
      use: { as: 'inline', maxBytes: this.settings.limits.scriptDataBytes },
      present: (answer, request) => (request?.sensitive ? { ...answer, sensitive: true } : answer),
    });
    return { result };
  }

  /** One page for `api.items`. Where the walk stands goes to the script and comes back, so the journal has it. */
  async page(call: ToolCall, given: unknown): Promise<ApiAnswer> {
    const { arguments: asked, walk: kept } = asObject(given);
    const args = parseDto(CallApiArguments, asked, { repair: true });
    const page = await this.pager.fetch(call, args, kept as Walk | undefined);
    const { walk, warnings, itemsField, request } = page;
    const result = { ...page.result, warnings: warnings, sensitive: request?.sensitive || undefined };
    if (!result.ok) return { result };
    if (itemsField === undefined)
      return {
        result: {
          ...result,
          ok: false,
          error: 'invalid_json_response',
          data: null,
          guidance: warnings.join(' '),
        },
      };
    const next = walk && stringifyJson({ arguments: args, walk });
    return { result, given: { items: new RawJson(await itemsJson(page, args.select)), next } };
  }

  async query(call: ToolCall, given: unknown): Promise<ApiAnswer> {
    const tool = this.registry.find('query_artifact')!;
    return { result: await tool.run(parseDto(tool.arguments, given, { repair: true }), call) };
  }
}
