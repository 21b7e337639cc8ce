import { Injectable } from '@nestjs/common';
import type { BodyUse } from '../capture/index.js';
import { Catalog } from '../catalog/index.js';
import { Credentials } from '../hosts/index.js';
import type { ToolCall } from '../tools/index.js';
import { AssetPages } from './asset-pages.js';
import type { CallApiArguments } from './call-api.dto.js';
import type { HostRequest } from './host-request.js';
import type { HostResult } from './host-result.js';
import { AdmitStage } from './stages/admit.stage.js';
import { PrepareStage } from './stages/prepare.stage.js';
import { ReadStage } from './stages/read.stage.js';
import { RedirectStage } from './stages/redirect.stage.js';
import { type BeforeWrite, type Permit, ReserveStage } from './stages/reserve.stage.js';
import { SendStage } from './stages/send.stage.js';

export interface RequestOptions {
  /** What becomes of the response's body, unless the arguments ask to save or page it. */
  use?: BodyUse;
  /** Makes what the caller is given. For a write, that is also what is recorded and replayed. */
  present?: (result: HostResult, request?: HostRequest) => HostResult | Promise<HostResult>;
  /** The number of a write's step, for a caller that counts its own. */
  step?: number;
  beforeWrite?: BeforeWrite;
}

/** The one path of every request to a host, whether it comes from a tool, a page or a script. */
@Injectable()
export class RequestPath {
  constructor(
    private readonly assetPages: AssetPages,
    private readonly catalog: Catalog,
    private readonly credentials: Credentials,
    private readonly preparing: PrepareStage,
    private readonly admitting: AdmitStage,
    private readonly reserving: ReserveStage,
    private readonly sending: SendStage,
    private readonly redirecting: RedirectStage,
    private readonly reading: ReadStage,
  ) {}

  /** Throws a `Problem` to refuse. Once a write may have left, whatever happens is a result. */
  async perform(call: ToolCall, args: CallApiArguments, options: RequestOptions = {}): Promise<HostResult> {
    const { use, present = (result) => result } = options;
    const operation = this.catalog.findFor(call, args.operationId, args.host);
    call.triedOperationId = operation.id;
    const step = operation.isWrite ? call.steps.next(args, options.step) : undefined;
    if (step?.replay) return step.replay.result as HostResult;
    this.admitting.admitOperation(call, operation, args);
    const page = await this.assetPages.read(call, operation, args);
    if (page) return present(page);

    const prepared = await this.preparing.prepare(call, operation, args);
    let permit: Permit | undefined;
    try {
      const request = await this.admitting.admit(call, prepared);
      const credential = await this.credentials.for(request.host, call.run);
      const reserved = await (step
        ? this.reserving.reserveWrite(call, request, step, options.beforeWrite)
        : this.reserving.reserveRead(call, request));
      if ('replay' in reserved) return reserved.replay;
      permit = reserved;

      const response = await this.sending.send(request, credential, permit);
      const exchange = await this.redirecting.follow(call, { request, credential, response }, permit.signal);
      const result = await this.reading.read(call, exchange, useOf(args, use));
      return await permit.record(result, await present(result, exchange.request));
    } catch (error) {
      if (!permit) throw error;
      return await permit.recordFailure(error);
    } finally {
      await prepared.release?.();
    }
  }
}

function useOf({ responseText, saveResponse }: CallApiArguments, use: BodyUse = { as: 'inline' }): BodyUse {
  if (responseText) return { as: 'window', window: responseText };
  return saveResponse ? { as: 'snapshot' } : use;
}
