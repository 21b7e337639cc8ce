export { JsonMeter } from './meter.js';
export { JsonTooDeepError, parseJson, slicedParseJson } from './parse.js';
export { compactJson } from './text.js';
export { asObject, ExactNumber, isJsonObject, type JsonObject, RawJson } from './values.js';
export { canonicalJson, slicedCanonicalJson, stringifyJson, slicedStringifyJson } from './write.js';
