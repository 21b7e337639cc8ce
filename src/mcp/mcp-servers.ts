import {
  type CallToolRequestParams,
  type CallToolResult,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { Catalog } from '../catalog/index.js';
import {
  Clock,
  compactJson,
  type JsonObject,
  Metrics,
  type Problem,
  problemBody,
  stringifyJson,
  toProblem,
  VERSION,
} from '../platform/index.js';
import { Authority, type RunClaims } from '../runs/index.js';
import { type CallReply, type KeylessCall, ToolRegistry, ToolRunner } from '../tools/index.js';
import { splitCallId } from './call-id.js';
import { isReadOnly, mcpDefinitionOf } from './definitions.js';
import { KeylessCalls } from './keyless-calls.js';
import { progressReporter } from './progress.js';

/** Gives a run's tools the shape that MCP has for them, on any transport. */
@Injectable()
export class McpServers {
  constructor(
    private readonly authority: Authority,
    private readonly catalog: Catalog,
    private readonly clock: Clock,
    private readonly keylessCalls: KeylessCalls,
    private readonly metrics: Metrics,
    private readonly registry: ToolRegistry,
    private readonly runner: ToolRunner,
  ) {}

  /** The SDK's low-level server, since its `McpServer` would validate arguments before they are repaired. */
  async for(claims: RunClaims, mayGreet = true): Promise<Server> {
    const instructions = mayGreet ? await this.instructions(claims) : undefined;
    const server = new Server(
      { name: 'hatchway', version: VERSION },
      { capabilities: { tools: {} }, instructions },
    );
    server.setRequestHandler('tools/list', () => this.list(claims));
    server.setRequestHandler('tools/call', ({ params }, context) => this.call(claims, params, context));
    return server;
  }

  /** A run without authority still gets its handshake, and learns what is wrong from the next request. */
  private async instructions(claims: RunClaims): Promise<string | undefined> {
    try {
      const run = await this.authority.require(claims);
      return (await this.registry.offeredTo(run)).flatMap((tool) => tool.introduce?.(run) ?? []).join(' ');
    } catch {
      return undefined;
    }
  }

  private async list(claims: RunClaims): Promise<ListToolsResult> {
    try {
      const run = await this.authority.require(claims);
      const tools = await this.registry.offeredTo(run, { overMcp: true });
      const isReadOnlyRun = isReadOnly(run, this.catalog);
      return { tools: tools.map((tool) => mcpDefinitionOf(tool, run, isReadOnlyRun)) };
    } catch (error) {
      const problem = this.refuse(error);
      const code = problem.status < 500 ? ProtocolErrorCode.InvalidRequest : ProtocolErrorCode.InternalError;
      throw new ProtocolError(code, problem.detail, problemBody(problem));
    }
  }

  private async call(
    claims: RunClaims,
    { name: toolName, arguments: given = {} }: CallToolRequestParams,
    context: ServerContext,
  ): Promise<CallToolResult> {
    let callId: string | undefined;
    try {
      const tool = this.registry.find(toolName);
      const { callId: key, arguments: args } = splitCallId(tool, given);
      const { id: requestId, signal } = context.mcpReq;
      const call = (id?: string, keyless?: KeylessCall): Promise<CallReply> =>
        this.runner.call({
          claims,
          toolName,
          callId: (callId = id),
          keyless,
          arguments: args,
          hangUp: following(signal),
          onProgress: progressReporter(context, this.clock),
        });
      await this.keylessCalls.marked(claims);
      const { result, replayed } = await (tool && tool.effect !== 'read' && key === undefined
        ? this.keylessCalls.follow({ claims, tool, arguments: args, requestId, signal }, call)
        : call(key));
      const toGoOn = result.outcome === 'incomplete' && { idempotencyKey: callId };
      return asText({ ...(replayed && { replayed }), ...result, ...toGoOn }, result.ok === false);
    } catch (error) {
      const problem = this.refuse(error);
      // These say to repeat the call under the same id, which the model may not have chosen.
      const asksToRepeat = problem.status >= 500 || problem.extensions.outcome === 'incomplete';
      return asText({ ...problemBody(problem), ...(asksToRepeat && { idempotencyKey: callId }) }, true);
    }
  }

  private refuse(error: unknown): Problem {
    const problem = toProblem(error);
    this.metrics.refusals.inc({ code: problem.code });
    return problem;
  }
}

/** Text, and no structured copy: a client would round its numbers, and the model would pay for both. */
function asText(value: JsonObject, isError: boolean): CallToolResult {
  return { content: [{ type: 'text', text: compactJson(stringifyJson(value)) }], isError };
}

function following(signal: AbortSignal): AbortController {
  const controller = new AbortController();
  if (signal.aborted) controller.abort();
  else signal.addEventListener('abort', () => controller.abort(), { once: true });
  return controller;
}
