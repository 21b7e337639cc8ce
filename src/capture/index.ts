export { AssetReader, type AssetReadOptions } from './asset-reader.js';
export type { BodyResult } from './body-result.js';
export { CaptureModule } from './capture.module.js';
export type { ReadOptions } from './read-options.js';
export { ResponseReader } from './response-reader.js';
export { TextWindow } from './text-window.js';
