/** Takes secrets out of a body before anything is made of it. Both methods throw a `BodyError` to withhold it. */
export interface BodyScreen {
  /** For a body that is in memory, or else for the start of one. */
  held(bytes: Buffer, isWhole: boolean): Promise<Buffer>;
  /** For a body that is too large to hold. */
  streamed(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer>;
}
