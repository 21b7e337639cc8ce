export { DATA_SOURCE, dataSourceOptions, POOL_SIZE } from './data-source.js';
export { type Environment, readDataDir, readListen } from './environment.js';
export { authsOf, userAuthOf } from './host-auth.js';
export * from './limits.js';
export * from './resolve-settings.js';
export { keptSecret, parseSecretKey } from './secrets.js';
export * from './settings.js';
export { StartError } from './start-error.js';
export { yamlFault } from './yaml-fault.js';
