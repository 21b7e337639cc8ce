import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Catalog, type Operation } from '../catalog/index.js';
import { Problem } from '../errors/index.js';
import { Credentials, Hosts } from '../hosts/index.js';
import { asObject, type JsonObject } from '../json/index.js';
import { outcomeOf, pathOf } from '../receipts/index.js';
import { EarlyRefusals, type Run } from '../runs/index.js';
import { type FinishedCall, type ToolCall, ToolRegistry, ToolRunner } from '../tools/index.js';
import { isId } from '../validation/index.js';
import { ActivityBuffer } from './activity-buffer.js';
import type { ActivityOutcome, Kind } from './activity.dto.js';
import { askedTarget } from './asked-target.js';
import { type TargetContext, Targets } from './targets.js';
import { type Aim, type Ending, Trace } from './trace.js';

/** Who made a request. `run` is absent if its authority was never confirmed. */
interface Origin {
  runId: string;
  run?: Run;
  toolName?: string;
  callId?: string;
}

/** As much of the request path's answer as says how a request ended. */
interface Answered {
  result: JsonObject;
  isReplay?: boolean;
  isStandIn?: boolean;
}

const CODE = /^[\w.-]{1,64}$/;

/**
 * Records each request and each refusal once. The request path reports what reaches it, and the tool runner and the guards
 * report the rest. A write that is sent is left out, since its receipt is its record.
 */
@Injectable()
export class ActivityRecorder implements OnModuleInit {
  private readonly recordedRefusals = new WeakSet<Problem>();
  /** A refusal may be copied on its way out of a call, so there it is known by its code. */
  private readonly recordedCodes = new WeakMap<ToolCall, Set<unknown>>();
  private readonly shownIds = new WeakMap<Operation, string>();

  constructor(
    private readonly buffer: ActivityBuffer,
    private readonly catalog: Catalog,
    private readonly credentials: Credentials,
    private readonly earlyRefusals: EarlyRefusals,
    private readonly hosts: Hosts,
    private readonly registry: ToolRegistry,
    private readonly runner: ToolRunner,
    private readonly targets: Targets,
  ) {}

  onModuleInit(): void {
    this.runner.listen((finished) => this.finished(finished));
    this.earlyRefusals.listen(({ runId }, refusal, toolName) => {
      if (!this.isNew(refusal)) return;
      const origin = { runId, toolName: toolName && this.registry.find(toolName)?.name };
      this.record(origin, undefined, { outcome: 'refused', code: refusal.code });
    });
  }

  /** Records how `perform` ends: as a request that was answered, or as one that was refused. */
  async follow<Answer extends Answered>(
    call: ToolCall,
    args: unknown,
    perform: (trace: Trace) => Promise<Answer>,
  ): Promise<Answer> {
    const trace = this.traceOf(call, args);
    try {
      const answer = await perform(trace);
      const ending = endingOf(trace, answer);
      if (ending) this.recordOfCall(call, trace, ending);
      return answer;
    } catch (error) {
      this.failed(call, trace, error);
      throw error;
    }
  }

  /** Records a refusal of a redirect's target. One that is admitted is recorded as it is sent. */
  async followRedirect<Admitted>(
    call: ToolCall,
    { operation, args }: { operation: Operation; args: unknown },
    admit: (trace: Trace) => Promise<Admitted>,
  ): Promise<Admitted> {
    const trace = Object.assign(this.traceOf(call, args), { operation, isRedirect: true });
    return admit(trace).catch((error: unknown) => {
      this.failed(call, trace, error);
      throw error;
    });
  }

  /** For a refusal of one of a script's calls, which may have come before the request path. */
  refused(call: ToolCall, readArguments: () => unknown, refusal: Problem): void {
    if (!this.isNew(refusal)) return;
    const trace = this.traceOf(call, undefined);
    try {
      trace.args = readArguments();
    } catch {
      // That they cannot be read is what was refused.
    }
    trace.operation = this.operationAskedFor(trace.args, call.run.hosts);
    this.recordOfCall(call, trace, { outcome: 'refused', code: refusal.code });
  }

  /** The target of a write as people are shown it, which its receipt keeps. */
  shownTarget({ run }: ToolCall, trace: Trace): string {
    const { operation, url, pathValues } = trace.request!;
    return this.targets.withoutSecrets(`${operation.method} ${url}`, this.contextOf(run, trace, pathValues));
  }

  private finished({ request, tool, run, call, reply, refusal }: FinishedCall): void {
    const { runId } = request.claims;
    const codes = call && this.recordedCodes.get(call);
    const isUnrecorded = refusal
      ? this.isNew(refusal) && !codes?.has(refusal.code)
      : reply.replayed && !codes;
    if (!isUnrecorded) return this.buffer.noteActive(runId);
    const origin = { runId, run, toolName: tool?.name, callId: call?.callId ?? request.callId };
    const trace = new Trace(request.arguments, () => undefined);
    trace.operation = this.operationAskedFor(
      trace.args,
      run?.hosts ?? this.hosts.openTo(request.claims.companyId),
    );
    this.record(origin, trace, { outcome: refusal ? 'refused' : 'replayed', code: refusal?.code });
  }

  private traceOf(call: ToolCall, args: unknown): Trace {
    return new Trace(args, (trace, ending) => this.recordOfCall(call, trace, ending));
  }

  private failed(call: ToolCall, trace: Trace, error: unknown): void {
    if (error instanceof Problem) this.recordedRefusals.add(error);
    else if (call.signal.aborted && !trace.hasLeft) return;
    const code = error instanceof Problem ? error.code : call.signal.aborted ? undefined : 'internal_error';
    if (!trace.hasLeft) this.recordOfCall(call, trace, { outcome: 'refused', code });
    else if (!trace.operation!.isWrite) this.recordOfCall(call, trace, { outcome: 'read_failed', code });
  }

  private isNew(refusal: Problem): boolean {
    return !this.recordedRefusals.has(refusal) && Boolean(this.recordedRefusals.add(refusal));
  }

  private recordOfCall(call: ToolCall, trace: Trace, ending: Ending): void {
    const { run, toolName, callId } = call;
    if (ending.outcome !== 'completed')
      this.recordedCodes.set(call, (this.recordedCodes.get(call) ?? new Set()).add(ending.code));
    this.record({ runId: run.runId, run, toolName, callId }, trace, ending);
  }

  private record({ runId, run, toolName, callId }: Origin, trace: Trace | undefined, ending: Ending): void {
    const { operation, args } = trace ?? {};
    const { outcome, code, status } = ending;
    this.buffer.add({
      runId,
      host: operation?.host ?? hostAskedFor(args, run),
      kind: operation ? (operation.isWrite ? 'write' : 'read') : this.kindAskedFor(args, toolName),
      outcome,
      code: typeof code === 'string' && CODE.test(code) ? code : null,
      status: status ?? null,
      apiOperationId: operation ? this.shownIdOf(operation) : null,
      tool: toolName ?? null,
      callId: callId ?? null,
      target: trace && this.targetOf(run, trace),
    });
  }

  /** What it gives holds on to no body. */
  private targetOf(run: Run | undefined, trace: Trace): (() => string) | undefined {
    const { request, operation, args, isRedirect } = trace;
    // Where a redirect leads is the host's word. It may be signed, or echo a secret, so only its operation is shown.
    const aimed =
      request && (!isRedirect || request.isForeign)
        ? { text: addressOf(request), pathValues: request.pathValues }
        : askedTarget(isRedirect ? {} : args, operation);
    return aimed && showing(this.targets, aimed.text, this.contextOf(run, trace, aimed.pathValues));
  }

  private contextOf(
    run: Run | undefined,
    { operation, credential, request }: Trace,
    pathValues: TargetContext['pathValues'],
  ): TargetContext {
    const secrets = [...(credential?.secrets ?? []), ...Object.values(run?.hostTokens ?? {})];
    return {
      operation,
      pathValues,
      isAsked: !request,
      mask: secrets.length > 0 ? this.credentials.maskOf({ headers: {}, secrets }) : undefined,
    };
  }

  /** An operation that no document has is named in the agent's own words. */
  private shownIdOf(operation: Operation): string {
    if (!this.shownIds.has(operation)) this.shownIds.set(operation, this.targets.shown(operation.id));
    return this.shownIds.get(operation)!;
  }

  /** Only by its exact id, and only if one host has it. */
  private operationAskedFor(args: unknown, hosts: string[]): Operation | undefined {
    const { operationId, host } = asObject(args);
    if (typeof operationId !== 'string') return undefined;
    const found = this.catalog
      .of(hosts.filter((name) => (host ?? name) === name))
      .flatMap(({ byId }) => byId.get(operationId) ?? []);
    return found.length === 1 ? found[0] : undefined;
  }

  private kindAskedFor(args: unknown, toolName = ''): Kind | null {
    const { operationId } = asObject(args);
    const [, method] =
      (typeof operationId === 'string' && /^\s{0,9}([a-z]{3,7})\s+\//i.exec(operationId)) || [];
    if (method) return /^(GET|HEAD|OPTIONS)$/i.test(method) ? 'read' : 'write';
    return this.registry.find(toolName)?.effect === 'read' ? 'read' : null;
  }
}

/** Gives nothing for a write that has a receipt, or that its caller has answered in the host's place. */
function endingOf(
  { operation, hasLeft }: Trace,
  { result, isReplay, isStandIn }: Answered,
): Ending | undefined {
  if (isStandIn) return result.skipped ? { outcome: 'refused', code: 'left_out' } : undefined;
  if (isReplay && !hasLeft) return { outcome: 'replayed' };
  const outcome = outcomeOf(result) as ActivityOutcome;
  if (operation!.isWrite && !(hasLeft && outcome === 'not_sent')) return undefined;
  return { outcome, code: result.error, status: result.status as number | null };
}

function addressOf({ operation: { method }, url, isForeign }: Aim): string {
  return isForeign ? `${method} ${new URL(url).origin}/…` : pathOf(`${method} ${url}`);
}

function showing(targets: Targets, text: string, context: TargetContext): () => string {
  return () => targets.shown(text, context);
}

/** Only a name from the settings, since the column is not sealed. */
function hostAskedFor(args: unknown, run: Run | undefined): string | null {
  const { host, operationId } = asObject(args);
  if (!run || operationId === undefined) return null;
  if (isId(host)) return run.hosts.includes(host) ? host : null;
  return run.hosts.length === 1 ? run.hosts[0]! : null;
}
