import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DATA_SOURCE } from '../../config/index.js';
import { RunsModule } from '../runs/index.js';
import { Leases } from './leases.js';
import { ReceiptLookup } from './receipt-lookup.js';
import { ReceiptRecord } from './receipt-record.entity.js';
import { ReceiptSealer } from './receipt-sealer.js';
import { ReceiptStore } from './receipt-store.js';
import { ReceiptsController } from './receipts.controller.js';
import { Receipts } from './receipts.service.js';
import { RunReceipts } from './run-receipts.js';
import { UnknownWrites } from './unknown-writes.js';

const shared = [ReceiptLookup, Receipts, UnknownWrites];

@Module({
  imports: [RunsModule, TypeOrmModule.forFeature([ReceiptRecord], DATA_SOURCE)],
  controllers: [ReceiptsController],
  providers: [...shared, Leases, ReceiptSealer, ReceiptStore, RunReceipts],
  exports: shared,
})
export class ReceiptsModule {}
