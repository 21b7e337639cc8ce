export { ApiCalls } from './api-calls.js';
export { CallApiArguments } from './call-api.dto.js';
export { DispatchModule } from './dispatch.module.js';
export { Dispatcher, type SendOptions } from './dispatcher.js';
export type { HostRequest } from './host-request.js';
export type { HostResult } from './host-result.js';
export { itemsJson, Pager } from './lists/pager.js';
export { type CheckedRequest, type RequestCheck, RequestCheckProvider } from './request-check.js';
export { type RequestOptions, RequestPath } from './request-path.js';
