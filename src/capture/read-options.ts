import type { SecretMask } from '../hosts/index.js';
import type { ToolCall } from '../tools/index.js';
import type { IncomingBody } from './incoming-body.js';
import type { MediaType } from './media-type.js';
import type { TextWindow } from './text-window.js';

export interface ReadOptions {
  call: ToolCall;
  mask: SecretMask;
  host: string;
  apiOperationId: string;
  isWrite: boolean;
  /** The body stays in memory and inline, whatever else is asked. */
  sensitive: boolean;
  /** Store the body however small it is. */
  save?: boolean;
  window?: TextWindow;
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
