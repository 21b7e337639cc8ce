import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { ApiCalls, CallApiArguments, itemsJson, Pager, type RequestOptions } from '../dispatch/index.js';
import type { Walk } from '../paging/index.js';
import { type JsonObject, parseDto, RawJson } from '../platform/index.js';
import { type ToolCall, ToolRegistry } from '../tools/index.js';

export interface ApiAnswer {
  /** It has `sensitive: true` if the response holds credentials. */
  result: JsonObject;
  /** What the script is given, if that is not the result itself. */
  given?: unknown;
  /** Where a walk stands, if it has another page. */
  walk?: Walk;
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

  async call(
    call: ToolCall,
    given: unknown,
    write: Pick<RequestOptions, 'step' | 'beforeWrite'>,
  ): Promise<ApiAnswer> {
    const result = await this.calls.perform(call, parseDto(CallApiArguments, given, { repair: true }), {
      ...write,
      use: { as: 'inline', maxBytes: this.settings.limits.scriptDataBytes },
      present: (answer, request) => (request?.sensitive ? { ...answer, sensitive: true } : answer),
    });
    return { result };
  }

  /** The page of `api.items` that has this number, counted from 1. */
  async page(call: ToolCall, given: unknown, number: number, from?: Walk): Promise<ApiAnswer> {
    const args = parseDto(CallApiArguments, given, { repair: true });
    const page = await this.pager.fetch(call, args, from);
    const { warnings, itemsField, request } = page;
    const result = { ...page.result, warnings, sensitive: request?.sensitive || undefined };
    if (!result.ok) return { result };
    // A loop over nothing would look like a loop over an empty list.
    if (itemsField === undefined) {
      const guidance = `${warnings.join(' ')} api.call gives the response as it is.`;
      return { result: { ...result, ok: false, error: 'invalid_json_response', data: null, guidance } };
    }
    const isCut = page.walk !== undefined && number >= (args.pages ?? Infinity);
    if (isCut) warnings.push(`api.items stopped after ${number} pages, as "pages" asked. There may be more.`);
    const walk = isCut ? undefined : page.walk;
    const items = new RawJson(await itemsJson(page, args.select));
    return { result, given: { items, hasMore: walk !== undefined }, walk };
  }

  async query(call: ToolCall, given: unknown): Promise<ApiAnswer> {
    const tool = this.registry.find('query_artifact')!;
    return { result: await tool.run(parseDto(tool.arguments, given, { repair: true }), call) };
  }
}
