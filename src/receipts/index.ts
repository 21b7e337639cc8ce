export { type CallState, type CallStatus, ReceiptLookup } from './receipt-lookup.js';
export {
  callIdConflict,
  callInProgress,
  type Effect,
  INSPECT_FIRST,
  type Receipt,
  type Reservation,
  unknownResult,
} from './receipt.js';
export { ReceiptsModule } from './receipts.module.js';
export { Receipts } from './receipts.service.js';
export { UnknownWrites } from './unknown-writes.js';
