export { type PagingDescription, pagingOf } from './describe.js';
export { describeNext, type PaginationReport } from './next.js';
export type { Page, PageRequest, Trail } from './page.js';
export { readPage } from './read-page.js';
export { advance, startWalk, type Stride, type Walk } from './walk.js';
