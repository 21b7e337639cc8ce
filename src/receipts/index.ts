export { CallResults } from './call-results.js';
export { Inspections } from './inspections.js';
export type { Replay } from './obstacles.js';
export { INSPECT_FIRST, type Outcome, outcomeOf, OUTCOMES, unknownResult } from './outcome.js';
export { type CallState, ReceiptLookup } from './receipt-lookup.js';
export { ReceiptSealer } from './receipt-sealer.js';
export {
  type ApprovalGate,
  BLOCKS_A_REPEAT,
  type Effect,
  type HeldReceipt,
  OUTCOME_SQL,
  type Receipt,
  type ReceiptKey,
  WHOLE_CALL,
} from './receipt.js';
export { ReceiptsModule } from './receipts.module.js';
export { Receipts } from './receipts.service.js';
export { callIdConflict, callInProgress } from './refusals.js';
export { GIVE_BACK_APPROVAL, USE_APPROVAL } from './transitions.js';
export { UndeliveredCalls } from './undelivered-calls.js';
export { UnknownWrites } from './unknown-writes.js';
export { Writes } from './writes.js';
