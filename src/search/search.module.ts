import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/index.js';
import { ToolsModule } from '../tools/index.js';
import { SearchApiTool } from './search-api.tool.js';

@Module({ imports: [CatalogModule, ToolsModule], providers: [SearchApiTool] })
export class SearchModule {}
