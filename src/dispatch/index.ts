export { CallApiArguments } from './call-api.dto.js';
export { DispatchModule } from './dispatch.module.js';
export { Dispatcher, type SendOptions } from './dispatcher.js';
