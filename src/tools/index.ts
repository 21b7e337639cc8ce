export type { Effect } from '../receipts/index.js';
export type { CallListener, CallReply, CallRequest, FinishedCall, KeylessCall } from './call-request.js';
export { maxCallBytes } from './envelope.js';
export type { EndedStep, Step } from './step.js';
export type { ToolCall } from './tool-call.js';
export { withToolPaths } from './tool-paths.js';
export { definitionFor, definitionOf, type ToolDefinition, ToolRegistry } from './tool-registry.js';
export { ToolRunner } from './tool-runner.js';
export {
  type CoveredOperation,
  type RefusalRecord,
  type Tool,
  ToolProvider,
  type ToolResult,
} from './tool.js';
export { ToolsModule } from './tools.module.js';
