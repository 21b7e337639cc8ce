import type { CallToolRequestParams, CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import {
  Clock,
  compactJson,
  type JsonObject,
  Metrics,
  problemBody,
  stringifyJson,
  toProblem,
} from '../platform/index.js';
import { type CallReply, type KeylessCall, ToolRegistry, ToolRunner } from '../tools/index.js';
import { splitCallId } from './call-id.js';
import { KeylessCalls } from './keyless-calls.js';
import type { McpCaller } from './mcp-caller.js';
import { progressReporter } from './progress.js';

/** A tool's result, or its refusal. */
export interface McpAnswer {
  body: JsonObject;
  isError: boolean;
  callId?: string;
}

/** Turns `tools/call` into a call of the one runner, and what comes of it into one JSON object. */
@Injectable()
export class McpCalls {
  constructor(
    private readonly clock: Clock,
    private readonly keylessCalls: KeylessCalls,
    private readonly metrics: Metrics,
    private readonly registry: ToolRegistry,
    private readonly runner: ToolRunner,
  ) {}

  /** Never rejects. `heldCallId` is the id that a call with no key had when it was held for a person. */
  async call(
    caller: McpCaller,
    { name: toolName, arguments: given = {} }: CallToolRequestParams,
    context: ServerContext,
    heldCallId?: string,
  ): Promise<McpAnswer> {
    const { claims } = caller;
    const request = context.mcpReq;
    let callId: string | undefined;
    try {
      const tool = this.registry.find(toolName);
      const { callId: key, arguments: args } = splitCallId(tool, given);
      const call = (id?: string, keyless?: KeylessCall): Promise<CallReply> =>
        this.runner.call({
          claims,
          toolName,
          callId: (callId = id),
          keyless,
          arguments: args,
          hangUp: following(request.signal),
          onProgress: progressReporter(context, this.clock),
        });
      await this.keylessCalls.cancelled(claims);
      const { result, replayed } = await (tool && tool.effect !== 'read' && key === undefined
        ? this.keylessCalls.follow({ caller, request, tool, arguments: args, heldCallId }, call)
        : call(key));
      const mayGoOn = result.outcome === 'incomplete' || result.state === 'waiting';
      const body = { ...(replayed && { replayed }), ...result, ...(mayGoOn && { idempotencyKey: callId }) };
      return { body, isError: result.ok === false, callId };
    } catch (error) {
      const problem = toProblem(error);
      this.metrics.refusals.inc({ code: problem.code });
      // These say to repeat the call under the same id, which the model may not have chosen.
      const asksToRepeat = problem.status >= 500 || problem.extensions.outcome === 'incomplete';
      return {
        body: { ...problemBody(problem), ...(asksToRepeat && { idempotencyKey: callId }) },
        isError: true,
        callId,
      };
    }
  }
}

/** Text, and no structured copy: a client would round its numbers, and the model would pay for both. */
export function asText({ body, isError }: McpAnswer): CallToolResult {
  return { content: [{ type: 'text', text: compactJson(stringifyJson(body)) }], isError };
}

function following(signal: AbortSignal): AbortController {
  const controller = new AbortController();
  if (signal.aborted) controller.abort();
  else signal.addEventListener('abort', () => controller.abort(), { once: true });
  return controller;
}
