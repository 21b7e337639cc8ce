import { Module } from '@nestjs/common';
import { AssetsModule } from '../assets/index.js';
import { QuotaModule } from '../quota/index.js';
import { AssetReader } from './asset-reader.js';
import { ResponseReader } from './response-reader.js';
import { Snapshots } from './snapshots.js';

@Module({
  imports: [AssetsModule, QuotaModule],
  providers: [AssetReader, ResponseReader, Snapshots],
  exports: [AssetReader, ResponseReader],
})
export class CaptureModule {}
