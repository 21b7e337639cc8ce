import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { PolicyModule } from '../policy/index.js';
import { ReceiptsModule } from '../receipts/index.js';
import { RunsModule } from '../runs/index.js';
import { RefusalAudit } from './refusal-audit.js';
import { Safeguards } from './safeguards.js';
import { ToolRegistry } from './tool-registry.js';
import { ToolRunner } from './tool-runner.js';
import { ToolsController } from './tools.controller.js';

@Module({
  imports: [DiscoveryModule, PolicyModule, ReceiptsModule, RunsModule],
  controllers: [ToolsController],
  providers: [RefusalAudit, Safeguards, ToolRegistry, ToolRunner],
  exports: [ToolRegistry, ToolRunner],
})
export class ToolsModule {}
