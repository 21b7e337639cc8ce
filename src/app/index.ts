export { HatchwayModule } from './hatchway.module.js';
export { asStandalone, createAdapter, createApp, listen } from './standalone.js';
