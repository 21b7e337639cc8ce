import { Module } from '@nestjs/common';
import { HostsModule } from '../hosts/index.js';
import { Catalog } from './catalog.service.js';
import { CatalogReader } from './reloading/catalog-reader.js';
import { HostHealth } from './reloading/host-health.js';
import { HostRecords } from './reloading/host-records.js';
import { HostSync } from './reloading/host-sync.js';
import { HostsController } from './reloading/hosts.controller.js';
import { KeptDocuments } from './reloading/kept-documents.js';
import { Reloads } from './reloading/reloads.js';
import { ServedHosts } from './reloading/served-hosts.js';

@Module({
  imports: [HostsModule],
  controllers: [HostsController],
  providers: [Catalog, CatalogReader, HostHealth, HostRecords, HostSync, KeptDocuments, Reloads, ServedHosts],
  exports: [Catalog, HostHealth],
})
export class CatalogModule {}
