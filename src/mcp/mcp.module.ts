import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/index.js';
import { ReceiptsModule } from '../receipts/index.js';
import { RunsModule } from '../runs/index.js';
import { ToolsModule } from '../tools/index.js';
import { KeylessCalls } from './keyless-calls.js';
import { McpServers } from './mcp-servers.js';
import { McpController } from './mcp.controller.js';
import { StdioSessions } from './stdio-sessions.js';

@Module({
  imports: [CatalogModule, ReceiptsModule, RunsModule, ToolsModule],
  controllers: [McpController],
  providers: [KeylessCalls, McpServers, StdioSessions],
})
export class McpModule {}
