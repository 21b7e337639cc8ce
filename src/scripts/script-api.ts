import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { CallApiArguments, type RequestOptions, RequestPath } from '../dispatch/index.js';
import { type JsonObject, parseDto } from '../platform/index.js';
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
    private readonly path: RequestPath,
    private readonly registry: ToolRegistry,
  ) {}

  async call(call: ToolCall, given: unknown, options: WriteOptions): Promise<ApiAnswer> {
    const result = await this.path.perform(call, parseDto(CallApiArguments, given, { repair: true }), {
      ...options,
      use: { as: 'inline', maxBytes: this.settings.limits.scriptDataBytes },
      present: (answer, request) => (request?.sensitive ? { ...answer, sensitive: true } : answer),
    });
    return { result };
  }

  page(call: ToolCall, given: unknown, options: WriteOptions): Promise<ApiAnswer> {
    return this.call(call, given, options);
  }

  async query(call: ToolCall, given: unknown): Promise<ApiAnswer> {
    const tool = this.registry.find('query_artifact')!;
    return { result: await tool.run(parseDto(tool.arguments, given, { repair: true }), call) };
  }
}
