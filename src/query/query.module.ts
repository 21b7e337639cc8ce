import { Module } from '@nestjs/common';
import { AssetsModule } from '../assets/index.js';
import { QueryArtifactTool } from './query-artifact.tool.js';

@Module({ imports: [AssetsModule], providers: [QueryArtifactTool] })
export class QueryModule {}
