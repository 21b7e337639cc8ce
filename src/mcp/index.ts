export { McpModule } from './mcp.module.js';
export { StdioSessions } from './stdio-sessions.js';
