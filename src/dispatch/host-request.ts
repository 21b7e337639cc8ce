import type { Judgement, Operation } from '../catalog/index.js';
import type { Host } from '../hosts/index.js';
import type { ApprovalGate } from '../receipts/index.js';
import type { CallApiArguments } from './call-api.dto.js';
import type { EncodedBody, RequestPlan } from './request/index.js';

/** One request to a host, complete but for its credential, so that it can be hashed, shown and stored. */
export interface PreparedRequest extends Omit<RequestPlan, 'body'> {
  host: Host;
  operation: Operation;
  /** What it was made from. */
  args: CallApiArguments;
  body?: EncodedBody;
  /** Frees the copies of its large files, and their slot. */
  release?: () => Promise<void>;
}

/** A request that has been admitted, with what the rules say of it and of its response. */
export interface HostRequest
  extends PreparedRequest, Pick<Judgement, 'sensitive' | 'redact' | 'allowedModes'> {
  /** Present if it may leave only by using up a person's approval. */
  approval?: ApprovalGate;
  /** A redirect has sent it to another origin than the host's, so it carries nothing of the host's settings. */
  isForeign?: boolean;
}
