import { Injectable } from '@nestjs/common';
import { Receipts, ReceiptSealer } from '../receipts/index.js';
import { RateLimit } from '../runs/index.js';
import { CallAuthority } from './call-authority.js';
import { StepReceipts } from './step-receipts.js';

/** The providers that a call in progress uses. A call is a plain object, so Nest cannot inject them into it. */
@Injectable()
export class CallServices {
  constructor(
    readonly authority: CallAuthority,
    readonly rateLimit: RateLimit,
    readonly receipts: Receipts,
    readonly sealer: ReceiptSealer,
    readonly stepReceipts: StepReceipts,
  ) {}
}
