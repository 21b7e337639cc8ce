import type { RuleValue } from '../../../config/index.js';
import { ExactNumber } from '../../platform/index.js';
import { fitsGlob } from '../glob.js';
import type { CallValues } from './call-values.js';
import { findValues, type Found, type Place } from './found-values.js';
import { byNumericValue, folded, readingsOf } from './spellings.js';

/** `exact` is enough to lift a restriction, and `possible` enough to make one. */
export type Fit = 'exact' | 'possible' | 'none';

const PLAINLY = { true: ['true', '1'], false: ['false', '0', 'null'] };

/** How well a call fits one entry of a rule's `when`. */
export function fitOfCondition(key: string, given: RuleValue | RuleValue[], call: CallValues): Fit {
  const wanted = [given].flat();
  if (key === 'agent' || key === 'user') {
    const id = key === 'agent' ? call.agentId : call.userId;
    return id !== undefined && wanted.some((one) => one === '*' || String(one) === id) ? 'exact' : 'none';
  }
  const dot = key.indexOf('.');
  const found = findValues(key.slice(0, dot) as Place, key.slice(dot + 1), call);
  // A second spelling with another value could be the one that the host takes.
  const isExact =
    found.some((one) => one.isExact) && found.every((one) => wanted.some((value) => isExactly(one, value)));
  if (isExact) return 'exact';
  return found.some((one) => wanted.some((value) => mayBe(one, value))) ? 'possible' : 'none';
}

function isExactly({ value, isText, isUnreadable, isAbsent }: Found, wanted: RuleValue): boolean {
  if (isUnreadable || isAbsent) return false;
  if (wanted === '*') return true;
  if (typeof wanted === 'string') return typeof value === 'string' && fitsGlob(wanted, value);
  return isText ? value === String(wanted) : value === wanted;
}

function mayBe({ value, isUnreadable, isAbsent }: Found, wanted: RuleValue): boolean {
  if (isAbsent) return false;
  if (isUnreadable || wanted === '*') return true;
  const text =
    value === undefined ? '' : folded(value instanceof ExactNumber ? value.text : String(value as string));
  // Hosts read any number of things as true or as false, so only the plain opposite is safe.
  if (typeof wanted === 'boolean') return !PLAINLY[`${!wanted}`].includes(text);
  if (wanted === null) return text === '' || text === 'null';
  const glob = byNumericValue(folded(String(wanted)));
  return readingsOf(text).some((reading) => fitsGlob(glob, reading));
}
