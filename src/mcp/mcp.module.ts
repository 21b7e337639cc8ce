import { Module } from '@nestjs/common';
import { RunsModule } from '../runs/index.js';
import { ToolsModule } from '../tools/index.js';
import { McpServers } from './mcp-servers.js';
import { McpController } from './mcp.controller.js';
import { StdioSessions } from './stdio-sessions.js';

@Module({
  imports: [RunsModule, ToolsModule],
  controllers: [McpController],
  providers: [McpServers, StdioSessions],
})
export class McpModule {}
