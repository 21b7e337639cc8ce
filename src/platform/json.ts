export { JsonMeter } from './json/meter.js';
export { JsonTooDeepError, parseJson, slicedParseJson } from './json/parse.js';
export { compactJson } from './json/text.js';
export { asObject, ExactNumber, isJsonObject, type JsonObject, RawJson } from './json/values.js';
export { canonicalJson, slicedCanonicalJson, stringifyJson, slicedStringifyJson } from './json/write.js';
