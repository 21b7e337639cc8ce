import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/index.js';
import { DispatchModule } from '../dispatch/index.js';
import { HistoryModule } from '../history/index.js';
import { HostsModule } from '../hosts/index.js';
import { ReceiptsModule } from '../receipts/index.js';
import { RunsModule } from '../runs/index.js';
import { HireAgentTool } from './hire-agent.tool.js';
import { PaperclipCalls } from './paperclip-calls.js';
import { PaperclipAdapter } from './paperclip.adapter.js';
import { RunStanding } from './run-standing.js';
import { SetTaskMonitorTool } from './set-task-monitor.tool.js';

@Module({
  imports: [CatalogModule, DispatchModule, HistoryModule, HostsModule, ReceiptsModule, RunsModule],
  providers: [HireAgentTool, PaperclipAdapter, PaperclipCalls, RunStanding, SetTaskMonitorTool],
})
export class PaperclipModule {}
