export { replaceKeyFile } from './key-file.js';
export { MaintenanceModule } from './maintenance.module.js';
export { type Pruned, Pruner } from './pruner.js';
export { type CompanyQuota, QuotaReport } from './quota-report.js';
