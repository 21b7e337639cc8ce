import { createRequire } from 'node:module';

// By the package's own name, which resolves from the sources, a build and an installed copy alike.
export const VERSION = (createRequire(import.meta.url)('hatchway/package.json') as { version: string })
  .version;
