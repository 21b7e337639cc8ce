import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../../config/index.js';
import { Catalog, type Operation } from '../../catalog/index.js';
import { inSlices } from '../../platform/index.js';
import type { ToolCall } from '../../tools/index.js';
import type { CallApiArguments } from '../call-api.dto.js';
import type { PreparedRequest } from '../host-request.js';
import { encodeBody, planRequest } from '../request/index.js';
import { Uploads } from '../uploads.js';

/** Arguments in, a request out. It reads the call's files, and changes nothing. The caller must `release` the request. */
@Injectable()
export class PrepareStage {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly catalog: Catalog,
    private readonly uploads: Uploads,
  ) {}

  async prepare(call: ToolCall, operation: Operation, args: CallApiArguments): Promise<PreparedRequest> {
    const { run } = call;
    const { limits } = this.settings;
    const host = this.catalog.hostOf(operation);
    const plan = await inSlices(planRequest(operation, args, { host, companyId: run.companyId, limits }));
    const { body, release } = args.files?.length
      ? await this.uploads.bodyOf(call, plan.body, args.files)
      : { body: encodeBody(plan.body, [], limits), release: undefined };
    return { host, operation, args, ...plan, body, release };
  }
}
