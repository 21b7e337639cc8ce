import { Injectable } from '@nestjs/common';
import type { Host } from '../hosts/index.js';
import { invalidArguments, Problem, quoted } from '../platform/index.js';
import { ASSET_CONTENT_OPERATION, ASSET_CONTENT_OPERATION_ID } from './asset-content.js';
import type { HostCatalog } from './host-catalog.js';
import { type Located, Locator } from './locate.js';
import { nearestIds } from './nearest-ids.js';
import type { Operation } from './operation.js';
import { splitId } from './rules.js';

type Catalogs = ReadonlyMap<string, HostCatalog>;

/** The operations of every configured host. A reload replaces a host's catalog, and calls in flight keep the old one. */
@Injectable()
export class Catalog {
  private catalogs: Catalogs = new Map();
  private readonly ofCall = new WeakMap<object, Catalogs>();
  private readonly owners = new WeakMap<Host | Operation, HostCatalog>();
  private readonly locators = new WeakMap<HostCatalog, Locator>();
  private readonly listeners: (() => void)[] = [];

  /** @internal */
  replace(catalogs: HostCatalog[]): void {
    for (const catalog of catalogs.filter(({ host }) => !this.owners.has(host))) {
      for (const part of [catalog.host, ...catalog.operations]) this.owners.set(part, catalog);
    }
    this.catalogs = new Map(catalogs.map((catalog) => [catalog.host.name, catalog]));
    for (const listener of this.listeners) listener();
  }

  /** `listener` is called whenever the hosts or their operations may have changed. */
  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** As {@link find}. All the requests of one call, such as the pages of a list, use the catalogs of its first. */
  findFor(call: { run: { hosts: readonly string[] } }, operationId: string, host?: string): Operation {
    if (!this.ofCall.has(call)) this.ofCall.set(call, this.catalogs);
    return this.find(call.run.hosts, operationId, host, this.ofCall.get(call));
  }

  /** The host as it was configured when this operation was read. */
  hostOf(operation: Operation): Host {
    return this.owners.get(operation)!.host;
  }

  /**
   * The operation that a run with these hosts means by an id; it may be a denied one.
   * The asset content id gives a host's operation if one has it, else {@link ASSET_CONTENT_OPERATION}.
   */
  find(hostNames: readonly string[], operationId: string, host?: string, among = this.catalogs): Operation {
    const id = splitId(operationId).join(' ');
    const isAssetContent = id === ASSET_CONTENT_OPERATION_ID;
    const isOwnHost = isAssetContent && host === ASSET_CONTENT_OPERATION.host;
    if (host !== undefined && !hostNames.includes(host) && !isOwnHost) {
      throw invalidArguments(
        `"host" ${quoted(host)} is not a host of this run. Leave it out, or use one of: ${hostNames.join(', ')}.`,
      );
    }
    const catalogs = this.of(host === undefined || isOwnHost ? hostNames : [host], among);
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
      `There is no operation ${quoted(operationId)}. ${advice}Use an id exactly as search_api gives it, and put the values for its {placeholders} in pathParams.${catalogs.map(unreadNotice).join('')}`,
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
    return this.owners.get(operation)!.routes.shadowing(operation, pathValues);
  }

  /** The operation that an address means, with its values. It may be a denied one. `host` is from {@link hostOf}. */
  locate(host: Host, method: string, url: URL): Located | undefined {
    return this.locatorOf(host).locate(method, url);
  }

  /** Whether any of this host's operations is sent to the origin of `url`. */
  isOwnOrigin(host: Host, url: URL): boolean {
    return this.locatorOf(host).isOwn(url);
  }

  /** The catalogs of these hosts. A run may name a host that has since left the settings. */
  of(hostNames: readonly string[], among = this.catalogs): HostCatalog[] {
    return [...new Set(hostNames)].map((name) => among.get(name)).filter((catalog) => catalog !== undefined);
  }

  private locatorOf(host: Host): Locator {
    const catalog = this.owners.get(host)!;
    if (!this.locators.has(catalog))
      this.locators.set(catalog, new Locator(catalog.operations, catalog.routes));
    return this.locators.get(catalog)!;
  }
}

function unreadNotice({ host, isUnread }: HostCatalog): string {
  return isUnread
    ? ` The document of the host "${host.name}" cannot be read just now, so its operations are missing: try later, or report it.`
    : '';
}
