export { ApiToolsGuard, GuardRefusal } from './api-tools.guard.js';
export { PolicyModule } from './policy.module.js';
export { Policy } from './policy.service.js';
