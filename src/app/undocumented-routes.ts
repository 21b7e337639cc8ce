import { Inject, Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import { Catalog } from '../catalog/index.js';
import { type HatchwayOptions, OPTIONS } from './module-options.js';
import { MountedRoutes, routeKey } from './mounted-routes.js';
import { OwnHost } from './own-host.js';

// Fastify adds the one to each GET, and CORS the other to everything.
const IMPLIED_METHODS = ['HEAD', 'OPTIONS'];

/** Warns of the application's routes that its document lacks, since the agent can neither find nor call those. */
@Injectable()
export class UndocumentedRoutes implements OnModuleInit {
  private readonly logger = new Logger('Hatchway');

  constructor(
    @Inject(OPTIONS) private readonly options: HatchwayOptions,
    private readonly catalog: Catalog,
    private readonly ownHost: OwnHost,
    private readonly routes: MountedRoutes,
  ) {}

  onModuleInit(): void {
    const { name } = this.ownHost;
    // Only when Fastify is ready have its plugins added their routes.
    if (name !== undefined) this.routes.fastify?.addHook('onReady', async () => this.report(name));
  }

  private report(host: string): void {
    const documented = new Set(
      this.catalog.operationsOf(host).map(({ method, path }) => routeKey(method, path)),
    );
    const meant = this.options.self?.undocumented ?? [];
    const missing = this.routes.all
      .filter(({ path, isHatchways }) => !isHatchways && !meant.some((top) => isAtOrBelow(path, top)))
      .filter(({ methods }) => methods.some((method) => !IMPLIED_METHODS.includes(method)))
      .filter(({ methods, path }) => !methods.some((method) => documented.has(routeKey(method, path))))
      .map(({ methods, path }) => `${methods.length > 3 ? '*' : methods.join('|')} ${path}`);
    if (missing.length === 0) return;
    this.logger.warn(
      `host "${host}": the OpenAPI document lacks these mounted routes, so the agent cannot call them: ` +
        `${missing.join(', ')}. Document them, or list their paths in self.undocumented.`,
    );
  }
}

function isAtOrBelow(path: string, top: string): boolean {
  return `${path}/`.startsWith(`${top.replace(/\/$/, '')}/`);
}
