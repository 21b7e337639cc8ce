import type { MediaType } from '../capture/index.js';

/** The artifact that a query reads. */
export interface Source {
  media: MediaType;
  byteSize: number;
  from(offset: number): AsyncIterable<Buffer>;
}
