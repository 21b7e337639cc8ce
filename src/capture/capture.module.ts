import { Module } from '@nestjs/common';
import { AssetsModule } from '../assets/index.js';
import { AssetReader } from './asset-reader.js';
import { QueryArtifactTool } from './query/query-artifact.tool.js';
import { ResponseReader } from './response-reader.js';
import { Snapshots } from './snapshots.js';

@Module({
  imports: [AssetsModule],
  providers: [AssetReader, QueryArtifactTool, ResponseReader, Snapshots],
  exports: [AssetReader, ResponseReader],
})
export class CaptureModule {}
