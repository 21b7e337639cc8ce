import type { SecretMask } from '../hosts/index.js';
import type { ToolCall } from '../tools/index.js';
import type { BodyScreen } from './body-screen.js';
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

/** Tells a body that is an error, although its status is a success. */
export interface ErrorCheck {
  /** Whether a body that begins like this is worth reading whole. */
  mayBeError(start: string): boolean;
  isError(text: string): boolean;
}

export interface ReadOptions {
  call: ToolCall;
  mask: SecretMask;
  screen?: BodyScreen;
  host: string;
  apiOperationId: string;
  isWrite: boolean;
  /** The body holds credentials, so it never reaches a file, whatever its use. */
  sensitive: boolean;
  use: BodyUse;
  /** Such a body is shown as that of any error is, and is not stored. */
  errorCheck?: ErrorCheck;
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
