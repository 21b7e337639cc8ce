import { Module } from '@nestjs/common';
import { AssetsModule } from '../assets/index.js';
import { QuotaModule } from '../quota/index.js';
import { RunsModule } from '../runs/index.js';
import { ToolsModule } from '../tools/index.js';
import { Backlog } from './backlog.js';
import { ErrorCounter } from './error-counter.js';
import { IdleRuns } from './idle-runs.js';
import { MetricsController } from './metrics.controller.js';
import { OldRows } from './old-rows.js';
import { Pruner } from './pruner.js';
import { QuotaReport } from './quota-report.js';
import { Retention } from './retention.js';

@Module({
  imports: [AssetsModule, QuotaModule, RunsModule, ToolsModule],
  controllers: [MetricsController],
  providers: [Backlog, ErrorCounter, IdleRuns, OldRows, Pruner, QuotaReport, Retention],
})
export class MaintenanceModule {}
