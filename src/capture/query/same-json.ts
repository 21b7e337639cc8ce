import Big from 'big.js';
import { ExactNumber, isJsonObject } from '../../platform/index.js';

/** Whether a value in an artifact equals one in `where`: whatever the key order, and numbers by exact value. */
export function sameJson(found: unknown, wanted: unknown): boolean {
  if (found === wanted) return true;
  if (found instanceof ExactNumber || wanted instanceof ExactNumber) return sameNumber(found, wanted);
  if (Array.isArray(found) && Array.isArray(wanted)) {
    return found.length === wanted.length && found.every((item, index) => sameJson(item, wanted[index]));
  }
  if (!isJsonObject(found) || !isJsonObject(wanted)) return false;
  const keys = Object.keys(wanted);
  return (
    keys.length === Object.keys(found).length &&
    keys.every((key) => Object.hasOwn(found, key) && sameJson(found[key], wanted[key]))
  );
}

function sameNumber(found: unknown, wanted: unknown): boolean {
  // A client that rounds numbers can send such digits only as a string.
  if (typeof wanted === 'string') return String(found) === wanted;
  return isNumber(found) && isNumber(wanted) && new Big(String(found)).eq(String(wanted));
}

function isNumber(value: unknown): boolean {
  return typeof value === 'number' || value instanceof ExactNumber;
}
