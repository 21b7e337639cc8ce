import type { Tool as McpTool } from '@modelcontextprotocol/server';
import type { JsonObject } from '../platform/index.js';
import type { Run } from '../runs/index.js';
import { definitionFor, type Tool } from '../tools/index.js';

const IDEMPOTENCY_KEY = {
  type: 'string',
  description: 'A new call id for a write. The same one again replays its result and sends nothing.',
};

/** A tool as MCP lists it. MCP has no durable call id, so one that writes takes it as an argument. */
export function mcpDefinitionOf(tool: Tool, run: Run): McpTool {
  const { name, description, inputSchema } = definitionFor(tool, run);
  const readOnlyHint = tool.effect === 'read';
  const properties = {
    ...(inputSchema.properties as JsonObject),
    ...(!readOnlyHint && { idempotencyKey: IDEMPOTENCY_KEY }),
  };
  return {
    name,
    description,
    inputSchema: { ...inputSchema, type: 'object', properties } as McpTool['inputSchema'],
    annotations: { readOnlyHint, destructiveHint: tool.effect === 'destructive' },
  };
}
