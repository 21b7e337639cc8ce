export type { Effect, ToolCall } from './tool-call.js';
export { type CoveredOperation, type Tool, ToolProvider, type ToolResult } from './tool.js';
