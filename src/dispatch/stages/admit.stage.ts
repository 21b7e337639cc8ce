import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { ApprovalRequests } from '../../approvals/index.js';
import { Catalog, type Operation } from '../../catalog/index.js';
import { discover, Problem } from '../../platform/index.js';
import { Policy } from '../../policy/index.js';
import type { ToolCall } from '../../tools/index.js';
import type { CallApiArguments } from '../call-api.dto.js';
import { assertCallable, rulesForCall } from '../call-rules.js';
import { heldRequestOf } from '../held-request.js';
import type { HostRequest, PreparedRequest } from '../host-request.js';
import { assertReadOptionsFit } from '../read-options.js';
import { type CheckedRequest, type RequestCheck, RequestCheckProvider } from '../request-check.js';

/** Decides whether a request may leave. Each method returns, or throws the refusal. */
@Injectable()
export class AdmitStage {
  private checks?: RequestCheck[];

  constructor(
    private readonly approvals: ApprovalRequests,
    private readonly catalog: Catalog,
    private readonly discovery: DiscoveryService,
    private readonly policy: Policy,
  ) {}

  /** What the operation alone decides, so that nobody is asked to mend the arguments of a call that can never be made. */
  admitOperation({ run }: ToolCall, operation: Operation, args: CallApiArguments): void {
    assertCallable(operation);
    assertReadOptionsFit(operation, args);
    this.policy.assertModeAllows(run, operation.rules.allowedModes);
  }

  async admit(call: ToolCall, request: PreparedRequest): Promise<HostRequest> {
    const { operation, pathValues, args } = request;
    const shadowed = this.catalog.shadowedBy(operation, pathValues);
    const { deny, approval, sensitive, redact, allowedModes } = rulesForCall(request, shadowed, call.run);
    if (deny) throw deniedValues(operation);
    if (sensitive && args.saveResponse) throw neverStored(operation);
    this.policy.assertModeAllows(call.run, allowedModes);
    await call.countRequest();
    this.checks ??= discover<RequestCheck>(this.discovery, RequestCheckProvider);
    for (const check of this.checks) await check.check(viewOf(call, request), call.run);
    const gate = approval ? await this.approvals.gateFor(call, heldRequestOf(call, request)) : undefined;
    return Object.assign({}, request, { sensitive, redact, allowedModes, approval: gate });
  }
}

function deniedValues({ id }: Operation): Problem {
  return Problem.of(
    'operation_denied',
    `The operator has closed ${id} to agents for these values. Do not try other spellings of them. Find another way, or report it.`,
  );
}

function neverStored({ id }: Operation): Problem {
  return Problem.of(
    'sensitive_response',
    `${id} returns credentials, which are never stored. Read it with call_api, without saving.`,
  );
}

function viewOf(
  { tool }: ToolCall,
  { operation, url, pathValues, headers, body }: PreparedRequest,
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
