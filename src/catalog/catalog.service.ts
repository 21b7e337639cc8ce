import { Inject, Injectable, Logger, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { SETTINGS, type Settings, StartError } from '../../config/index.js';
import { type Host, Hosts } from '../hosts/index.js';
import { invalidArguments, Problem, quoted } from '../platform/index.js';
import { ASSET_CONTENT_OPERATION, ASSET_CONTENT_OPERATION_ID } from './asset-content.js';
import { type HostCatalog, loadHostCatalog } from './host-catalog.js';
import { type Located, Locator } from './locate.js';
import { nearestIds } from './nearest-ids.js';
import type { Operation } from './operation.js';
import { splitId } from './rules.js';

const LOGGED_WARNINGS = 20;

/** The operations of every configured host. It is read once, at start. */
@Injectable()
export class Catalog implements OnModuleInit, OnApplicationBootstrap {
  private readonly logger = new Logger(Catalog.name);
  private readonly catalogs = new Map<string, HostCatalog>();
  private readonly locators = new WeakMap<HostCatalog, Locator>();

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly hosts: Hosts,
  ) {}

  async onModuleInit(): Promise<void> {
    for (const host of this.hosts.all()) if (typeof host.openapi !== 'function') await this.load(host);
  }

  /** An embedding application can describe itself only once all of its modules are up. */
  async onApplicationBootstrap(): Promise<void> {
    for (const host of this.hosts.all()) if (typeof host.openapi === 'function') await this.load(host);
  }

  /**
   * The operation that a run with these hosts means by an id; it may be a denied one.
   * The asset content id gives a host's operation if one has it, else {@link ASSET_CONTENT_OPERATION}.
   */
  find(hostNames: readonly string[], operationId: string, host?: string): Operation {
    const id = splitId(operationId).join(' ');
    const isAssetContent = id === ASSET_CONTENT_OPERATION_ID;
    const isOwnHost = isAssetContent && host === ASSET_CONTENT_OPERATION.host;
    if (host !== undefined && !hostNames.includes(host) && !isOwnHost) {
      throw invalidArguments(
        `"host" ${quoted(host)} is not a host of this run. Leave it out, or use one of: ${hostNames.join(', ')}.`,
      );
    }
    const catalogs = this.of(host === undefined || isOwnHost ? hostNames : [host]);
    const found = catalogs.map(({ byId }) => byId.get(id)).filter((operation) => operation !== undefined);
    const allowed = found.filter(({ rules }) => !rules.deny);
    if (isAssetContent) return allowed[0] ?? ASSET_CONTENT_OPERATION;
    if (allowed.length > 1) {
      const choices = allowed.map((operation) => operation.host).join(', ');
      throw invalidArguments(`Several hosts have ${quoted(id)}. Add "host", as one of: ${choices}.`);
    }
    const operation = allowed[0] ?? found[0];
    if (operation) return operation;
    const nearest = nearestIds(catalogs, operationId);
    const advice = nearest.length > 0 ? `The nearest ids are: ${nearest.join(', ')}. ` : '';
    throw Problem.of(
      'unknown_operation',
      `There is no operation ${quoted(operationId)}. ${advice}Use an id exactly as search_api gives it, and put the values for its {placeholders} in pathParams.`,
      { nearest },
    );
  }

  /** Whether one of these hosts has the operation and does not deny it. */
  has(hostNames: readonly string[], operationId: string): boolean {
    const id = splitId(operationId).join(' ');
    return this.of(hostNames).some(({ byId }) => byId.get(id)?.rules.deny === false);
  }

  operationsOf(hostName: string): Operation[] {
    return this.catalogs.get(hostName)?.operations ?? [];
  }

  /** The other operations whose path this call also spells out. Their rules apply to it too. */
  shadowedBy(operation: Operation, pathValues: Readonly<Record<string, string>>): Operation[] {
    return this.catalogs.get(operation.host)?.routes.shadowing(operation, pathValues) ?? [];
  }

  /** The operation of this host that an address means, with its values. It may be a denied one. */
  locate(hostName: string, method: string, url: URL): Located | undefined {
    return this.locatorOf(hostName)?.locate(method, url);
  }

  /** Whether any of this host's operations is sent to the origin of `url`. */
  isOwnOrigin(hostName: string, url: URL): boolean {
    return this.locatorOf(hostName)?.isOwn(url) ?? false;
  }

  /** The catalogs of these hosts. A run may name a host that has since left the settings. */
  of(hostNames: readonly string[]): HostCatalog[] {
    return [...new Set(hostNames)]
      .map((name) => this.catalogs.get(name))
      .filter((catalog) => catalog !== undefined);
  }

  private locatorOf(hostName: string): Locator | undefined {
    const catalog = this.catalogs.get(hostName);
    if (!catalog) return undefined;
    if (!this.locators.has(catalog))
      this.locators.set(catalog, new Locator(catalog.operations, catalog.routes));
    return this.locators.get(catalog);
  }

  private async load(host: Host): Promise<void> {
    const { source, limits } = this.settings;
    const catalog = await loadHostCatalog(host, limits, source);
    if (catalog.operations.some(({ baseUrl }) => baseUrl === '')) {
      throw new StartError(
        `${source}: host "${host.name}": baseUrl is missing, and the document names no full server address. Set baseUrl, or pass --base-url.`,
      );
    }
    const faults = [...catalog.errors, ...catalog.warnings];
    for (const fault of faults.slice(0, LOGGED_WARNINGS)) this.logger.warn(`host "${host.name}": ${fault}`);
    if (faults.length > LOGGED_WARNINGS) {
      this.logger.warn(`host "${host.name}": "hatchway catalog check" lists all ${faults.length} warnings.`);
    }
    this.catalogs.set(host.name, catalog);
  }
}
