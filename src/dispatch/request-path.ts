import { Injectable } from '@nestjs/common';
import type { BodyUse } from '../capture/index.js';
import { Catalog } from '../catalog/index.js';
import { Credentials } from '../hosts/index.js';
import type { Effect, Step, ToolCall, ToolResult } from '../tools/index.js';
import { AssetPages } from './asset-pages.js';
import type { CallApiArguments } from './call-api.dto.js';
import type { HostRequest } from './host-request.js';
import type { HostResult } from './host-result.js';
import { AdmitStage } from './stages/admit.stage.js';
import { PrepareStage } from './stages/prepare.stage.js';
import { ReadStage } from './stages/read.stage.js';
import { RedirectStage } from './stages/redirect.stage.js';
import { SendStage } from './stages/send.stage.js';
import { effectOf } from './write-effect.js';

export interface RequestOptions {
  /** What becomes of the response's body, unless the arguments ask to save or page it. */
  use?: BodyUse;
  /** Makes what the caller is given. For a write, that is also what is recorded and replayed. */
  present?: (result: HostResult, request?: HostRequest) => HostResult | Promise<HostResult>;
  /** The number of a write's step, for a caller that counts its own. */
  step?: number;
  /** Sees a write before it is admitted. If it gives a result, that stands in for the write, and nothing is sent. */
  beforeWrite?: (effect: Effect) => Promise<ToolResult | undefined>;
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
    private readonly sending: SendStage,
    private readonly redirecting: RedirectStage,
    private readonly reading: ReadStage,
  ) {}

  /** Throws a `Problem` to refuse. Once a write may have left, whatever happens is a result. */
  async perform(call: ToolCall, args: CallApiArguments, options: RequestOptions = {}): Promise<HostResult> {
    const operation = this.catalog.find(call.run.hosts, args.operationId, args.host);
    const step = operation.isWrite ? call.steps.next(args, options.step) : undefined;
    if (step?.replay) return step.replay.result as HostResult;
    this.admitting.admitOperation(call, operation, args);
    const page = await this.assetPages.read(call, operation, args);
    if (page) return options.present?.(page) ?? page;

    const request = await this.preparing.prepare(call, operation, args);
    try {
      return await this.deliver(call, request, step, options);
    } finally {
      await request.release?.();
    }
  }

  private async deliver(
    call: ToolCall,
    request: HostRequest,
    step: Step | undefined,
    options: RequestOptions,
  ): Promise<HostResult> {
    const { present = (result) => result } = options;
    const { steps } = call;

    // Admit.
    const write = step && { step, effect: await effectOf(request) };
    const standIn = write && options.beforeWrite && (await options.beforeWrite(write.effect));
    if (standIn) return standIn as HostResult;
    await this.admitting.admit(call, request);
    const credential = await this.credentials.for(request.host, call.run);

    // Reserve. This is the last check, so nothing may wait between it and the sending.
    const reserved = await (write
      ? steps.reserve(write.step, write.effect)
      : this.admitting.confirmRead(call, request));
    if (reserved && 'result' in reserved) return reserved.result as HostResult;

    // Send, read and record.
    try {
      const sending = reserved ? { receipt: reserved.receipt } : { signal: readSignalOf(call) };
      const response = await this.sending.send(request, credential, sending);
      const exchange = await this.redirecting.follow(call, { request, credential, response }, sending.signal);
      const result = await this.reading.read(call, exchange, useOf(request.args, options));
      const shown = await present(result, exchange.request);
      return reserved
        ? ((await steps.record(reserved, result.outcome, shown, result.status)) as HostResult)
        : shown;
    } catch (error) {
      if (!reserved) throw error;
      return (await steps.recordFailure(reserved, error)) as HostResult;
    }
  }
}

function useOf(
  { responseText, saveResponse }: CallApiArguments,
  { use = { as: 'inline' } }: RequestOptions,
): BodyUse {
  if (responseText) return { as: 'window', window: responseText };
  return saveResponse ? { as: 'snapshot' } : use;
}

/** A call that has begun to write goes on when its caller hangs up, and so do the reads between its writes. */
function readSignalOf({ steps, signal, script }: ToolCall): AbortSignal | undefined {
  return steps.hasReserved && !script ? undefined : signal;
}
