export { JsonMeter } from './json/meter.js';
export { JsonTooDeepError, parseJson, parseJsonInSlices } from './json/parse.js';
export { compactJson } from './json/text.js';
export { asObject, ExactNumber, isJsonObject, type JsonObject, RawJson } from './json/values.js';
export { canonicalJson, canonicalJsonInSlices, stringifyJson, stringifyJsonInSlices } from './json/write.js';
