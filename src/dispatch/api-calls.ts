import { Injectable } from '@nestjs/common';
import type { ToolCall } from '../tools/index.js';
import type { CallApiArguments } from './call-api.dto.js';
import type { HostResult } from './host-result.js';
import { PageWalker } from './lists/page-walker.js';
import { Presenter } from './presenter.js';
import { type RequestOptions, RequestPath } from './request-path.js';

/** All that the arguments of `call_api` can ask for: one request or a walk over pages, and then `select`. */
@Injectable()
export class ApiCalls {
  constructor(
    private readonly path: RequestPath,
    private readonly presenter: Presenter,
    private readonly walker: PageWalker,
  ) {}

  /** As {@link RequestPath.perform}. `use` and `present` apply to what is left after `pages` and `select`. */
  async perform(call: ToolCall, args: CallApiArguments, options: RequestOptions = {}): Promise<HostResult> {
    const { pages, select = [] } = args;
    const { use, present = (result) => result } = options;
    if (pages) {
      const { result, request } = await this.walker.walk(call, args, use);
      return present(result, request);
    }
    if (select.length === 0) return this.path.perform(call, args, options);
    return this.path.perform(call, args, {
      ...options,
      use: use?.as === 'whole' ? use : this.presenter.holding,
      present: async (result, request) =>
        present(await this.presenter.select(call, result, request, select, use), request),
    });
  }
}
