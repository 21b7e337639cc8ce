import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import type { Operation } from '../../catalog/index.js';
import { discover } from '../../platform/index.js';
import { Policy } from '../../policy/index.js';
import type { ToolCall } from '../../tools/index.js';
import type { CallApiArguments } from '../call-api.dto.js';
import { assertCallable, assertReadOptionsFit } from '../call-rules.js';
import type { HostRequest } from '../host-request.js';
import { type CheckedRequest, type RequestCheck, RequestCheckProvider } from '../request-check.js';

/** Decides whether a request may leave. Each method returns, or throws the refusal. */
@Injectable()
export class AdmitStage {
  private checks?: RequestCheck[];

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly policy: Policy,
  ) {}

  /** What the operation alone decides, so that nobody is asked to mend the arguments of a call that can never be made. */
  admitOperation({ run }: ToolCall, operation: Operation, args: CallApiArguments): void {
    assertCallable(operation);
    assertReadOptionsFit(operation, args);
    this.policy.assertModeAllows(run, operation.rules.allowedModes);
  }

  async admit(call: ToolCall, request: HostRequest): Promise<void> {
    this.policy.assertModeAllows(call.run, request.allowedModes);
    await call.countRequest();
    this.checks ??= discover<RequestCheck>(this.discovery, RequestCheckProvider);
    for (const check of this.checks) await check.check(viewOf(call, request), call.run);
  }

  /** The last check of a read. That of a write is made by the commit of its receipt. */
  async confirmRead(call: ToolCall, { sensitive, allowedModes }: HostRequest): Promise<void> {
    await (sensitive ? call.recheck() : call.recheckIfWaited());
    this.policy.assertModeAllows(call.run, allowedModes);
  }
}

function viewOf(
  { tool }: ToolCall,
  { operation, url, pathValues, headers, body }: HostRequest,
): CheckedRequest {
  const { host, id: operationId, isWrite, method } = operation;
  return {
    tool: tool.name,
    host,
    operationId,
    isWrite,
    method,
    url,
    pathParams: { ...pathValues },
    headers: { ...headers },
    contentType: body?.contentType,
    body: body && 'value' in body.plan ? body.plan.value : undefined,
  };
}
