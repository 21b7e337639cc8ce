import type { JsonObject } from '../json/index.js';
import type { Address, Alignment, FieldPath } from '../plans/index.js';
import type { SecretWithOrigins } from '../secrets/index.js';

/** One field that a write changed, by its path in the thing. A value is absent where the field was. */
export interface ChangedField {
  path: FieldPath;
  before?: unknown;
  after?: unknown;
}

export interface Changed {
  kind: 'changed';
  read: Address;
  /** Where the thing was, if the write changed the name in its address. */
  formerRead?: Address;
  /** The write itself, which is made again with other values. */
  write: Address & { method: string; contentType?: string };
  alignment: Alignment;
  isJsonPatch: boolean;
  /** Its body, inside any envelope. */
  written: JsonObject;
  fields: ChangedField[];
  /** Whether the host merged a nested object, and did not replace it. */
  mergesDeeply: boolean;
  /** The dotted fields that it changed and that cannot be written back. */
  lost: string[];
}

export interface Created {
  kind: 'created';
  /** Absent if the API has no GET for it. */
  read?: Address;
  remove: Address;
  /** Neither the host nor its document said that the thing is new. */
  isAssumed?: true;
  /** What the write set, by paths in what `read` gives. */
  fields: ChangedField[];
}

/** How a write can be reversed, or why it cannot. */
export type Reversal =
  Changed | Created | { kind: 'deleted'; copy: JsonObject } | { kind: 'none'; reason: string };

/** What is kept of one write. Its secrets are handles, which may have lapsed by the time of an undo, so their values are kept too. */
export interface KeptWrite {
  target: string;
  reversal: Reversal;
  secrets: SecretWithOrigins[];
}
