import { Module } from '@nestjs/common';
import { HostsModule } from '../hosts/index.js';
import { Catalog } from './catalog.service.js';

@Module({ imports: [HostsModule], providers: [Catalog], exports: [Catalog] })
export class CatalogModule {}
