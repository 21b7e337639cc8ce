import { Inject, Injectable, Logger, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { type HostSettings, SETTINGS, type Settings, StartError } from '../../../config/index.js';
import { type Host, Hosts } from '../../hosts/index.js';
import { Clock } from '../../platform/index.js';
import { Catalog } from '../catalog.service.js';
import { unreadCatalog } from '../host-catalog.js';
import { CatalogReader, type Reading, Unreachable } from './catalog-reader.js';
import { HostHealth } from './host-health.js';
import { KeptDocuments, type KeptVersion } from './kept-documents.js';
import { type ServedHost, shownWarnings } from './served-host.js';

const POLLS_BEFORE_RETRY = 5;
const MOST_POLLS_BEFORE_RETRY = 300;

/** Decides which catalog this process serves for each host: at start, after a reload, and with new settings. */
@Injectable()
export class ServedHosts implements OnModuleInit, OnApplicationBootstrap {
  private readonly logger = new Logger(Catalog.name);
  private served: ServedHost[] = [];

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly catalog: Catalog,
    private readonly clock: Clock,
    private readonly health: HostHealth,
    private readonly hosts: Hosts,
    private readonly kept: KeptDocuments,
    private readonly reader: CatalogReader,
  ) {}

  async onModuleInit(): Promise<void> {
    const hosts = this.hosts.all();
    const early = hosts.filter(({ openapi }) => typeof openapi !== 'function');
    this.serve(await this.open(early, () => hosts.length > 1));
  }

  /** An embedding application can describe itself only once all of its modules are up. */
  async onApplicationBootstrap(): Promise<void> {
    const late = this.hosts.all().filter(({ openapi }) => typeof openapi === 'function');
    this.serve([...this.served, ...(await this.open(late, () => false))]);
  }

  /** Another array after each change. */
  all(): ServedHost[] {
    return this.served;
  }

  find(name: string): ServedHost | undefined {
    return this.served.find(({ catalog }) => catalog.host.name === name);
  }

  /** Takes all of these hosts in place of the present ones, or throws a `StartError` and changes nothing. */
  async configure(settings: HostSettings[]): Promise<void> {
    const hosts = this.hosts.check(settings);
    const served = await this.open(hosts, ({ name }) => !this.find(name)?.catalog.operations.length);
    this.hosts.replace(hosts);
    this.serve(served);
  }

  /** Reads the documents afresh and has every process follow. Gives the new count of reloads. */
  async reload(from: ServedHost): Promise<number> {
    const {
      key,
      catalog: { host },
    } = from;
    for (;;) {
      const seen = await this.versionOf(key);
      const { catalog, texts } = await this.reader.fresh(host).catch((error: unknown) => {
        if (error instanceof Unreachable) this.health.noteFailure(host, error.message);
        throw error;
      });
      const reloads = seen.reloads + 1;
      if (!(await this.kept.keep(key, texts, seen, reloads))) continue;
      this.swap(from, { key, catalog, reloads });
      return reloads;
    }
  }

  /** Takes up a reload that another process made. If that fails here, the old catalog goes on serving. */
  async follow(from: ServedHost): Promise<void> {
    const {
      key,
      catalog: { host },
    } = from;
    const copy = await this.kept.read(key);
    if (!copy) return this.swap(from, { ...from, reloads: 0 });
    const { reloads } = copy;
    try {
      this.swap(from, { key, catalog: await this.reader.fromCopy(host, copy), reloads });
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
      this.logger.warn(`A reload could not be followed, so the old catalog still serves. ${error.message}`);
      this.swap(from, { ...from, reloads, reloadFault: error.message });
    }
  }

  /** Tries again for a document that could not be read. */
  async retry(from: ServedHost): Promise<void> {
    const {
      key,
      catalog: { host },
    } = from;
    const seen = await this.versionOf(key);
    try {
      this.swap(from, await this.accept(key, await this.reader.fresh(host), seen));
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
      this.health.noteFailure(host, error.message);
      this.swap(from, { ...from, retry: this.retryAfter(from.retry!.attempts + 1) });
    }
  }

  /** A host that `mayWait` is served with no operations until its document can be read. */
  private async open(hosts: Host[], mayWait: (host: Host) => boolean): Promise<ServedHost[]> {
    const keys = hosts.map((host) => this.kept.keyOf(host));
    const versionOf = await this.kept.versions(keys);
    const opening = hosts.map(async (host, at) => {
      const seen = versionOf(keys[at]!);
      const reading = await this.reader.freshOrKept(host, seen).catch((fault: unknown) => {
        if (!(fault instanceof Unreachable && mayWait(host))) throw fault;
        return { catalog: unreadCatalog(host, fault.message), fault };
      });
      return this.accept(keys[at]!, reading, seen);
    });
    // Of several faults, the first host's is the one to report.
    await Promise.allSettled(opening);
    return Promise.all(opening);
  }

  private async accept(
    key: string,
    { catalog, texts, fault }: Reading,
    seen: KeptVersion,
  ): Promise<ServedHost> {
    if (texts) await this.kept.keep(key, texts, seen);
    if (fault) this.health.noteFailure(catalog.host, fault.message);
    return { key, catalog, reloads: seen.reloads, retry: fault && this.retryAfter(0) };
  }

  private async versionOf(key: string): Promise<KeptVersion> {
    return (await this.kept.versions([key]))(key);
  }

  private retryAfter(attempts: number): ServedHost['retry'] {
    const polls = Math.min(POLLS_BEFORE_RETRY * 2 ** attempts, MOST_POLLS_BEFORE_RETRY);
    return { attempts, at: this.clock.now() + polls * this.settings.limits.hostPollMs };
  }

  /** Does nothing if `from` has been replaced meanwhile, say by new rules. The next poll mends what is then behind. */
  private swap(from: ServedHost, to: ServedHost): void {
    if (this.served.includes(from)) this.serve(this.served.map((one) => (one === from ? to : one)));
  }

  private serve(served: ServedHost[]): void {
    const catalogs = served.map(({ catalog }) => catalog);
    for (const catalog of catalogs) {
      const { name } = catalog.host;
      if (catalog === this.find(name)?.catalog) continue;
      for (const warning of shownWarnings(catalog)) this.logger.warn(`host "${name}": ${warning}`);
    }
    this.served = served;
    this.catalog.replace(catalogs);
  }
}
