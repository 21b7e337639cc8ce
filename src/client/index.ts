export { type CallOptions, HatchwayClient, type HeldCallOptions } from './hatchway-client.js';
export { HatchwayError, type ProblemDetails } from './hatchway-error.js';
export type { ClientOptions, RequestOptions } from './retrying-http.js';
export type * from './types.js';
