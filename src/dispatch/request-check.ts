import { DiscoveryService } from '@nestjs/core';
import type { Run } from '../runs/index.js';

/** Marks a provider as a {@link RequestCheck}; Hatchway finds it in whichever module it is. */
export const RequestCheckProvider = DiscoveryService.createDecorator<void>();

/** A request as it would be sent, without its credential. */
export interface CheckedRequest {
  /** The name of the tool that makes it. */
  readonly tool: string;
  readonly host: string;
  readonly operationId: string;
  readonly isWrite: boolean;
  readonly method: string;
  readonly url: string;
  /** Each path parameter, before percent-encoding. */
  readonly pathParams: Readonly<Record<string, string>>;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  readonly contentType?: string;
  /** The fields of a JSON, form or multipart body, or else its text. Files are not in it. */
  readonly body?: unknown;
}

/** An application's own say on every request to a host, after Hatchway's rules and before any receipt. */
export interface RequestCheck {
  /** Throws a `Problem` to refuse. Any other error refuses too, as a 500. Nothing is sent in either case. */
  check(request: CheckedRequest, run: Run): void | Promise<void>;
}
