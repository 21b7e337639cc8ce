import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DATA_SOURCE } from '../../config/index.js';
import { RunsModule } from '../runs/index.js';
import { CallResults } from './call-results.js';
import { CallStatuses } from './call-statuses.js';
import { Inspections } from './inspections.js';
import { LostReceipts } from './lost-receipts.js';
import { Obstacles } from './obstacles.js';
import { ReceiptLookup } from './receipt-lookup.js';
import { ReceiptRecord } from './receipt-record.entity.js';
import { ReceiptSealer } from './receipt-sealer.js';
import { ReceiptStore } from './receipt-store.js';
import { ReceiptsController } from './receipts.controller.js';
import { Receipts } from './receipts.service.js';
import { Reservations } from './reservations.js';
import { RunReceipts } from './run-receipts.js';
import { UndeliveredCalls } from './undelivered-calls.js';
import { UnknownWrites } from './unknown-writes.js';
import { WriteRecord } from './write.entity.js';
import { Writes } from './writes.js';

const shared = [CallResults, Inspections, ReceiptLookup, Receipts, ReceiptSealer, UndeliveredCalls];

@Module({
  imports: [RunsModule, TypeOrmModule.forFeature([ReceiptRecord, WriteRecord], DATA_SOURCE)],
  controllers: [ReceiptsController],
  providers: [
    ...shared,
    CallStatuses,
    LostReceipts,
    Obstacles,
    ReceiptStore,
    Reservations,
    RunReceipts,
    UnknownWrites,
    Writes,
  ],
  exports: shared,
})
export class ReceiptsModule {}
