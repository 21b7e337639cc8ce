import { Inject, Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { SETTINGS, type Settings, StartError } from '../../config/index.js';
import { discover } from '../platform/index.js';
import { type HostAdapter, HostAdapterProvider } from './host-adapter.js';
import type { Host } from './host.js';

const GENERIC_ADAPTER: HostAdapter = { name: 'generic' };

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
    const adapters = [GENERIC_ADAPTER, ...discover<HostAdapter>(this.discovery, HostAdapterProvider)];
    return new Map(
      this.settings.hosts.map((settings) => {
        const adapter = adapters.find(({ name }) => name === settings.adapter);
        const where = `${this.settings.source}: host "${settings.name}"`;
        if (!adapter) {
          const known = adapters.map(({ name }) => name).join(', ');
          throw new StartError(
            `${where}: adapter "${settings.adapter}" does not exist. Use one of: ${known}.`,
          );
        }
        if (!settings.openapi && !adapter.document) {
          throw new StartError(`${where}: openapi is missing. Give the file or URL of its OpenAPI document.`);
        }
        const host: Host = { ...settings, adapter };
        adapter.validate?.(host);
        return [host.name, host];
      }),
    );
  }
}
