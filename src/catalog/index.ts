export type * from './operation.js';
export { CatalogModule } from './catalog.module.js';
