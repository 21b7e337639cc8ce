import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { PolicyModule } from '../policy/index.js';
import { ReceiptsModule } from '../receipts/index.js';
import { RunsModule } from '../runs/index.js';
import { CallAuthority } from './call-authority.js';
import { CallEndings } from './call-endings.js';
import { CallServices } from './call-services.js';
import { RefusalAudit } from './refusal-audit.js';
import { RepeatedCalls } from './repeated-calls.js';
import { StepReceipts } from './step-receipts.js';
import { ToolRegistry } from './tool-registry.js';
import { ToolRunner } from './tool-runner.js';
import { ToolsController } from './tools.controller.js';

@Module({
  imports: [DiscoveryModule, PolicyModule, ReceiptsModule, RunsModule],
  controllers: [ToolsController],
  providers: [
    CallAuthority,
    CallEndings,
    CallServices,
    RefusalAudit,
    RepeatedCalls,
    StepReceipts,
    ToolRegistry,
    ToolRunner,
  ],
  exports: [ToolRegistry, ToolRunner],
})
export class ToolsModule {}
