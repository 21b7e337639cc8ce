export * from './clients.js';
export * from './database.js';
export * from './hatchway.js';
export * from './host.js';
export * from './processes.js';
