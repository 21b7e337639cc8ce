import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DATA_SOURCE } from '../../config/index.js';
import { RunsModule } from '../runs/index.js';
import { WebModule } from '../web/index.js';
import { ApprovalRequests } from './approval-requests.js';
import { ApprovalSealer } from './approval-sealer.js';
import { ApprovalStatuses } from './approval-statuses.js';
import { ApprovalRecord } from './approval.entity.js';
import { ApprovalsController } from './approvals.controller.js';
import { Approvals } from './approvals.service.js';
import { ApprovalPagesController } from './page/approval-pages.controller.js';

@Module({
  imports: [RunsModule, WebModule, TypeOrmModule.forFeature([ApprovalRecord], DATA_SOURCE)],
  controllers: [ApprovalsController, ApprovalPagesController],
  providers: [ApprovalRequests, Approvals, ApprovalSealer, ApprovalStatuses],
  exports: [ApprovalRequests, Approvals],
})
export class ApprovalsModule {}
