import type { SecretMask } from '../hosts/index.js';
import type { ToolCall } from '../tools/index.js';
import type { IncomingBody } from './incoming-body.js';
import type { MediaType } from './media-type.js';
import type { TextWindow } from './text-window.js';

/** What the caller wants to become of a successful response's body. */
export type BodyUse =
  /** Text of up to `maxBytes`, by default the inline limit, is held in memory. Anything else becomes a snapshot. */
  | { as: 'inline'; maxBytes?: number }
  /** It is held in memory and never stored, and fails if it is too large for that. */
  | { as: 'whole' }
  /** It is stored, however small it is. */
  | { as: 'snapshot' }
  | { as: 'window'; window: TextWindow };

export interface ReadOptions {
  call: ToolCall;
  mask: SecretMask;
  host: string;
  apiOperationId: string;
  isWrite: boolean;
  /** The body holds credentials, so it never reaches a file, whatever its use. */
  sensitive: boolean;
  use: BodyUse;
  /** The host's id of the asset being fetched; the run's later reads of that id come from the snapshot. */
  remoteAssetId?: string;
}

/** One response while it is being read. */
export interface Reading extends ReadOptions {
  body: IncomingBody;
  media: MediaType;
  /** Already masked. */
  contentType?: string;
  declaredBytes?: number;
}
