import { type ListToolsResult, ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { Catalog } from '../catalog/index.js';
import { Metrics, problemBody, toProblem, VERSION } from '../platform/index.js';
import { Authority, type RunClaims } from '../runs/index.js';
import { ToolRegistry } from '../tools/index.js';
import { ApprovalPrompts } from './approval-prompts.js';
import { isReadOnly, mcpDefinitionOf } from './definitions.js';
import type { McpCaller } from './mcp-caller.js';
import { asText, McpCalls } from './mcp-calls.js';

// A person may allow a script's calls one at a time.
const MAX_QUESTIONS_PER_CALL = 1000;

/** Gives a run's tools the shape that MCP has for them, on any transport. */
@Injectable()
export class McpServers {
  constructor(
    private readonly authority: Authority,
    private readonly calls: McpCalls,
    private readonly catalog: Catalog,
    private readonly metrics: Metrics,
    private readonly prompts: ApprovalPrompts,
    private readonly registry: ToolRegistry,
  ) {}

  /** A client over HTTP holds only a run token, so it is never asked to approve a call. */
  async forHttp(caller: McpCaller, isGreeting: boolean): Promise<Server> {
    const { claims } = caller;
    const server = this.create(claims, isGreeting ? await this.instructions(claims) : undefined);
    server.setRequestHandler('tools/call', async ({ params }, context) =>
      asText(await this.calls.call(caller, params, context)),
    );
    return server;
  }

  async forStdio(caller: McpCaller): Promise<Server> {
    const server = this.create(caller.claims, await this.instructions(caller.claims));
    server.setRequestHandler('tools/call', ({ params }, context) =>
      this.prompts.around(server, context, (heldCallId) =>
        this.calls.call(caller, params, context, heldCallId),
      ),
    );
    return server;
  }

  /** The SDK's low-level server, since its `McpServer` would validate arguments before they are repaired. */
  private create(claims: RunClaims, instructions: string | undefined): Server {
    const server = new Server(
      { name: 'hatchway', version: VERSION },
      { capabilities: { tools: {} }, instructions, inputRequired: { maxRounds: MAX_QUESTIONS_PER_CALL } },
    );
    server.setRequestHandler('tools/list', () => this.list(claims));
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
      const problem = toProblem(error);
      this.metrics.refusals.inc({ code: problem.code });
      const code = problem.status < 500 ? ProtocolErrorCode.InvalidRequest : ProtocolErrorCode.InternalError;
      throw new ProtocolError(code, problem.detail, problemBody(problem));
    }
  }
}
