import { Inject, Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { SETTINGS, type Settings } from '../../config/index.js';
import { discover } from '../platform/index.js';
import { HostAdapterProvider, withAdapters } from './adapters.js';
import type { Host, HostAdapter } from './host.js';

/** The configured hosts. Usable from `onModuleInit` on, when every adapter exists. */
@Injectable()
export class Hosts {
  private resolved?: Map<string, Host>;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly discovery: DiscoveryService,
  ) {}

  all(): Host[] {
    return [...this.byName().values()];
  }

  find(name: string): Host | undefined {
    return this.byName().get(name);
  }

  /** The names of the hosts that a company may use. */
  openTo(companyId: string): string[] {
    return this.settings.hosts
      .filter(({ companies }) => companies?.includes(companyId) ?? true)
      .map(({ name }) => name);
  }

  private byName(): Map<string, Host> {
    return (this.resolved ??= this.resolve());
  }

  private resolve(): Map<string, Host> {
    const hosts = withAdapters(this.settings, discover<HostAdapter>(this.discovery, HostAdapterProvider));
    for (const host of hosts) host.adapter.validate?.(host);
    return new Map(hosts.map((host) => [host.name, host]));
  }
}
