import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DATA_SOURCE } from '../../config/index.js';
import { QuotaModule } from '../quota/index.js';
import { RateLimitGuard, RunsModule } from '../runs/index.js';
import { Asset } from './asset.entity.js';
import { AssetWriter } from './asset-writer.js';
import { Assets } from './assets.js';
import { AssetsController } from './assets.controller.js';
import { ContentController } from './content.controller.js';
import { Reconciler } from './reconciler.js';
import { ReservationsController } from './reservations.controller.js';
import { Spool } from './spool.js';
import { StoredBytes } from './stored-bytes.js';
import { LocalStore } from './stores/local-store.js';
import { S3Store } from './stores/s3-store.js';
import { Transfers } from './transfers.js';

@Module({
  imports: [TypeOrmModule.forFeature([Asset], DATA_SOURCE), DiscoveryModule, QuotaModule, RunsModule],
  controllers: [AssetsController, ContentController, ReservationsController],
  providers: [
    Assets,
    AssetWriter,
    RateLimitGuard,
    Reconciler,
    Spool,
    StoredBytes,
    Transfers,
    LocalStore,
    S3Store,
  ],
  exports: [Assets, AssetWriter, StoredBytes, Transfers],
})
export class AssetsModule {}
