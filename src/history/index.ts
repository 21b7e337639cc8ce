export { Completions, type ContinuationCheck } from './completions.js';
export { HistoryModule } from './history.module.js';
