import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { ApprovalRequests } from '../../approvals/index.js';
import { Catalog, type Operation } from '../../catalog/index.js';
import { Problem } from '../../errors/index.js';
import { CredentialDigests } from '../../hosts/index.js';
import { discover } from '../../platform/index.js';
import { Policy } from '../../policy/index.js';
import { parseHandle, Secrets } from '../../secrets/index.js';
import type { ToolCall } from '../../tools/index.js';
import type { Planning } from '../answer.js';
import type { CallApiArguments } from '../call-api.dto.js';
import { assertCallable, rulesForCall } from '../call-rules.js';
import { unacceptedMoves } from '../handles/secret-moves.js';
import { heldRequestOf } from '../held-request.js';
import type { HostRequest, PreparedRequest } from '../host-request.js';
import { assertNoPlaceholder } from '../placeholders.js';
import { assertReadOptionsFit } from '../read-options.js';
import { type CheckedRequest, type RequestCheck, RequestCheckProvider } from '../request-check.js';

/** Decides whether a request may leave. Each method returns, or throws the refusal. */
@Injectable()
export class AdmitStage {
  private checks?: RequestCheck[];

  constructor(
    private readonly approvals: ApprovalRequests,
    private readonly catalog: Catalog,
    private readonly credentials: CredentialDigests,
    private readonly discovery: DiscoveryService,
    private readonly policy: Policy,
    private readonly secrets: Secrets,
  ) {}

  /** What the operation alone decides, so that nobody is asked to mend the arguments of a call that can never be made. */
  admitOperation({ run }: ToolCall, operation: Operation, args: CallApiArguments, planning?: Planning): void {
    assertCallable(operation);
    assertReadOptionsFit(operation, args);
    if (!planning?.ignoresMode) this.policy.assertModeAllows(run, operation.rules.allowedModes);
  }

  async admit(call: ToolCall, request: PreparedRequest, planning?: Planning): Promise<HostRequest> {
    const { operation, args, filled } = request;
    // Rules judge what the host will be sent.
    const sent = filled?.request ?? request;
    const rules = rulesForCall(sent, this.catalog.shadowedBy(operation, sent.pathValues), call.run);
    const { deny, approval, sensitive, allowedModes } = rules;
    if (deny) throw deniedValues(operation);
    if (sensitive && args.saveResponse) throw neverStored(operation);
    if (!planning?.ignoresMode) this.policy.assertModeAllows(call.run, allowedModes);
    if (operation.isWrite) await assertNoPlaceholder(request, () => this.redactsFor(call));
    if (!planning || !operation.isWrite) await call.countRequest();
    this.checks ??= discover<RequestCheck>(this.discovery, RequestCheckProvider);
    for (const check of this.checks) await check.check(viewOf(call, request), call.run);
    const credentialDigest = this.credentials.of(request.host, call.run);
    call.credentials[operation.host] = credentialDigest;
    const moves = filled ? unacceptedMoves(filled.uses, operation.host, rules.acceptSecrets) : [];
    const gate =
      approval || moves.length > 0
        ? await this.approvals.gateFor(call, heldRequestOf(call, request, moves), credentialDigest)
        : undefined;
    if (filled && rules.secrets === 'show' && !planning) {
      const foreign = filled.uses.filter(({ origins }) =>
        origins.some(({ host }) => host !== operation.host),
      );
      const ids = foreign.map(({ handle }) => parseHandle(handle)!.id);
      await this.secrets.noteSent(call.run, ids, operation.host);
    }
    // Node 20 makes a new hidden class for each object that begins with a spread and then gains fields.
    return { credentialDigest, gate, ...request, ...rules };
  }

  private redactsFor({ run }: ToolCall): boolean {
    const rules = this.catalog
      .of(run.hosts)
      .flatMap(({ host }) => [...host.rules, ...(host.adapter.rules ?? [])]);
    return rules.some(({ redact }) => redact?.length);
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
  { toolName }: ToolCall,
  { operation, url, pathValues, headers, body }: PreparedRequest,
): CheckedRequest {
  const { host, id: operationId, isWrite, method } = operation;
  return {
    tool: toolName,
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
