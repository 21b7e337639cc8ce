export { ASSET_CONTENT_OPERATION, ASSET_CONTENT_OPERATION_ID } from './asset-content.js';
export { CatalogModule } from './catalog.module.js';
export { Catalog } from './catalog.service.js';
export { type FetchedText, type FetchText, textFetcher } from './documents/fetch-text.js';
export { readText } from './documents/read-text.js';
export {
  apiKeyNames,
  describesCredential,
  HEADER_NAME,
  HEADER_VALUE,
  headersWithoutValue,
  isHarmlessHeader,
  isProtectedHeader,
  isSettableHeader,
} from './header-access.js';
export { type HostCatalog, loadHostCatalog } from './host-catalog.js';
export { Locator } from './locate.js';
export { topLevelFields } from './openapi/schemas.js';
export { asList, asText, asTexts } from './openapi/values.js';
export type * from './operation.js';
export { PLACEHOLDER, plainPath, readPlaceholder, suffixOf } from './path-template.js';
export { HostHealth } from './reloading/host-health.js';
export { HostRecords } from './reloading/host-records.js';
export type { HostDto } from './reloading/host.dto.js';
export { Reloads } from './reloading/reloads.js';
export { fitsPattern, Routes } from './routes.js';
export { splitId } from './rules.js';
export type { BodyValues, CallValues, Pairs } from './value-rules/call-values.js';
export { CALL_KEYS, type Judgement, judgeCall } from './value-rules/judge-call.js';
