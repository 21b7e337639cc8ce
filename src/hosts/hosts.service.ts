import { Inject, Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { type HostSettings, SETTINGS, type Settings } from '../../config/index.js';
import { discover } from '../platform/index.js';
import { HostAdapterProvider, withAdapters } from './adapters.js';
import type { Host, HostAdapter } from './host.js';

/** The configured hosts. Usable from `onModuleInit` on, when every adapter exists. */
@Injectable()
export class Hosts {
  private hosts?: Host[];

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly discovery: DiscoveryService,
  ) {}

  all(): Host[] {
    return (this.hosts ??= this.check(this.settings.hosts));
  }

  find(name: string): Host | undefined {
    return this.all().find((host) => host.name === name);
  }

  /** The names of the hosts that a company may use. */
  openTo(companyId: string): string[] {
    return this.all()
      .filter(({ companies }) => companies?.includes(companyId) ?? true)
      .map(({ name }) => name);
  }

  /** These hosts with their adapters. Throws a `StartError` for settings that an adapter refuses. */
  check(configured: HostSettings[]): Host[] {
    const adapters = discover<HostAdapter>(this.discovery, HostAdapterProvider);
    const hosts = withAdapters({ source: this.settings.source, hosts: configured }, adapters);
    for (const host of hosts) host.adapter.validate?.(host);
    return hosts;
  }

  /** @internal Their catalogs must be replaced in the same turn of the event loop. */
  replace(hosts: Host[]): void {
    this.hosts = hosts;
  }
}
