import { MAX_NESTING } from '../../config/index.js';
import { isJsonObject, tooDeep } from '../platform/index.js';

/** Over stdio the SDK does the parsing, and sets no bound on depth. Each argument may use all of the levels. */
export function assertShallow(value: unknown, levelsLeft = MAX_NESTING + 1): void {
  if (!Array.isArray(value) && !isJsonObject(value)) return;
  if (levelsLeft === 0) throw tooDeep();
  for (const child of Object.values(value)) assertShallow(child, levelsLeft - 1);
}
