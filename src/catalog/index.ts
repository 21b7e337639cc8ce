export { ASSET_CONTENT_OPERATION, ASSET_CONTENT_OPERATION_ID } from './asset-content.js';
export { CatalogModule } from './catalog.module.js';
export { Catalog } from './catalog.service.js';
export { type HostCatalog, loadHostCatalog } from './host-catalog.js';
export type * from './operation.js';
