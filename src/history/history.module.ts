import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DATA_SOURCE } from '../../config/index.js';
import { CatalogModule } from '../catalog/index.js';
import { HostsModule } from '../hosts/index.js';
import { RunsModule } from '../runs/index.js';
import { ToolsModule } from '../tools/index.js';
import { CallEvents } from './call-events.js';
import { Checkpoints } from './checkpoints.js';
import { Completions } from './completions.js';
import { EventBuffer } from './event-buffer.js';
import { EventList } from './event-list.js';
import { EventRecord } from './event-record.entity.js';
import { HistorySealer } from './history-sealer.js';
import { HistoryController } from './history.controller.js';
import { RunHistory } from './run-history.js';
import { RunnerEvents } from './runner-events.js';
import { Submissions } from './submissions.js';

@Module({
  imports: [
    CatalogModule,
    HostsModule,
    RunsModule,
    ToolsModule,
    TypeOrmModule.forFeature([EventRecord], DATA_SOURCE),
  ],
  controllers: [HistoryController],
  providers: [
    CallEvents,
    Checkpoints,
    Completions,
    EventBuffer,
    EventList,
    HistorySealer,
    RunHistory,
    RunnerEvents,
    Submissions,
  ],
  exports: [Completions],
})
export class HistoryModule {}
