export { replaceKeyFile } from './key-file.js';
export { OperationsModule } from './operations.module.js';
export { type Pruned, Pruner } from './pruner.js';
export { type CompanyQuota, QuotaReport } from './quota-report.js';
