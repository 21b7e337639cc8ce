import type { PagingRule } from '../../config/index.js';
import type { Operation } from '../catalog/index.js';
import type { Envelope } from './envelope.js';
import { type Input, sizeOf } from './inputs.js';
import type { PageRequest, PageResponse, Trail } from './page.js';

/** All that a scheme may go by. */
export interface Evidence {
  operation: Operation;
  rule: PagingRule;
  inputs: Input[];
  request: PageRequest;
  headers: PageResponse['headers'];
  envelope: Envelope;
  /** The envelope that the document promises. */
  declared: Envelope;
  items?: unknown[];
  total?: number;
  trail: Trail;
  /** The query names that Hatchway sets itself, such as a key's. */
  reserved: readonly string[];
}

/** Whether a page has as many items as the pages before it had, or else as were asked for. */
export function isFull({ request, inputs, trail }: Evidence, length: number): boolean {
  return length >= (trail.fullPage || (sizeOf(request, inputs) ?? Infinity));
}
