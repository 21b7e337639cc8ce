import type { WorkMode } from '../../config/index.js';
import type { Operation } from '../catalog/index.js';
import type { Host } from '../hosts/index.js';
import type { CallApiArguments } from './call-api.dto.js';
import type { EncodedBody, RequestPlan } from './request/index.js';

/** One request to a host, complete but for its credential, so that it can be hashed, shown and stored. */
export interface HostRequest extends Omit<RequestPlan, 'body'> {
  host: Host;
  operation: Operation;
  /** What it was made from. */
  args: CallApiArguments;
  body?: EncodedBody;
  /** The response holds credentials, and never reaches a file. */
  sensitive: boolean;
  allowedModes: readonly WorkMode[];
  /** Frees the copies of its large files, and their slot. */
  release?: () => Promise<void>;
  /** A redirect has sent it to another origin than the host's, so it carries nothing of the host's settings. */
  isForeign?: boolean;
}
