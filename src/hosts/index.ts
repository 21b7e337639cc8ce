export type { Caller, CredentialScope, HostCredential } from './credential.js';
export { type HostAdapter, HostAdapterProvider, type HostStanding, type Pagination } from './host-adapter.js';
export type { Host } from './host.js';
export { Hosts } from './hosts.service.js';
export { type HostResponse, TransportError } from './host-response.js';
export { MASKED, SecretMask } from './secret-mask.js';
export { HostsModule } from './hosts.module.js';
