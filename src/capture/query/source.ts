import type { MediaType } from '../media-type.js';

/** The artifact that a query reads. */
export interface Source {
  media: MediaType;
  byteSize: number;
  from(offset: number): AsyncIterable<Buffer>;
}
