import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Hosts } from './hosts.service.js';

@Module({ imports: [DiscoveryModule], providers: [Hosts], exports: [Hosts] })
export class HostsModule {}
