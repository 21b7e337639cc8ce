export * from './limits.js';
export * from './settings.js';
export { StartError } from './start-error.js';
