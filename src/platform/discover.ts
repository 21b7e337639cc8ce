import type { DiscoveryService } from '@nestjs/core';

/** The instances of all providers, in any module, whose class carries an extension point's decorator. */
export function discover<T>(discovery: DiscoveryService, decorator: { KEY: string }): T[] {
  const instances = discovery
    .getProviders({ metadataKey: decorator.KEY })
    .map(({ instance }) => instance as T);
  return [...new Set(instances)];
}
