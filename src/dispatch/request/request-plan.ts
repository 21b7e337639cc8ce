import type { Limits } from '../../../config/index.js';
import type { Host } from '../../hosts/index.js';
import type { JsonObject } from '../../platform/index.js';

/** The arguments of a call that shape its request. */
export interface RequestArguments {
  pathParams?: JsonObject;
  query?: JsonObject;
  headerParams?: JsonObject;
  body?: unknown;
  contentType?: string;
  files?: readonly { field?: string }[];
}

export interface RequestContext {
  host: Host;
  companyId: string;
  limits: Pick<Limits, 'urlBytes' | 'requestBytes'>;
}

export interface RequestPlan {
  /** Final, and all ASCII. Only a query credential may still be appended. */
  url: string;
  /** Each path parameter before percent-encoding, the bound company included. */
  pathValues: Record<string, string>;
  /** By lower-case name, without the credential and the body's own headers. */
  headers: Record<string, string>;
  body: BodyPlan;
  /** What the agent should know about this request, although it can be sent. */
  warnings: string[];
}

/** All of a body that can be known before files are read. `value` is what the fingerprint covers. */
export type BodyPlan =
  | { kind: 'none' }
  | { kind: 'text'; contentType: string; text: string; value: unknown }
  | { kind: 'multipart'; contentType: string; fields: string[]; value: unknown }
  /** One file as the whole body, under whichever of `mediaTypes` suits it. */
  | { kind: 'file'; mediaTypes: string[] };

export interface UploadFile {
  field?: string;
  name: string;
  contentType: string;
  bytes: Buffer;
}

export interface EncodedBody {
  bytes: Buffer;
  contentType: string;
  /** Equal for the same body and files, whatever their order or the multipart boundary. */
  fingerprint: string;
}
