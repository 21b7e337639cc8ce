import { Module } from '@nestjs/common';
import { HostsModule } from '../hosts/index.js';
import { ToolsModule } from '../tools/index.js';
import { Catalog } from './catalog.service.js';
import { SearchApiTool } from './search/search-api.tool.js';

@Module({ imports: [HostsModule, ToolsModule], providers: [Catalog, SearchApiTool], exports: [Catalog] })
export class CatalogModule {}
