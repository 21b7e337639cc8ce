export { AssetReader, type AssetReadOptions } from './asset-reader.js';
export type { BodyResult } from './body-result.js';
export { CaptureModule } from './capture.module.js';
export { cutText, decode, type MediaType, mediaTypeOf, UTF8 } from './media-type.js';
export { outlineOf } from './outline.js';
export type { BodyUse, ReadOptions } from './read-options.js';
export { describeAsset, HEAD_BYTES } from './reference.js';
export { ResponseReader } from './response-reader.js';
export { boundaryAtOrBefore, TextWindow, unpageable } from './text-window.js';
