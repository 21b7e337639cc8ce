export { Clock } from './clock.js';
export * from './json.js';
export * from './problem.js';
export { dtoSchema } from './validation/dto-schema.js';
export * from './validation/fields.js';
export { parseDto, parseEmbeddedJson } from './validation/parse-dto.js';
export { discover } from './discover.js';
