export { type PagingDescription, pagingOf } from './describe.js';
export type { Page, PageRequest, PageResponse, Trail } from './page.js';
export { type PageContext, readPage } from './read-page.js';
