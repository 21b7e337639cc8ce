import { isJsonObject } from '../platform/index.js';
import { FieldPlace } from './field-place.js';

const REDACTED = '[redacted]';

/** Replaces the values of these dotted fields, in place. `*` is any key. */
export function redact(value: unknown, fields: readonly string[]): unknown {
  return redactAt(value, FieldPlace.root(fields, { anyKey: true }));
}

function redactAt(value: unknown, place: FieldPlace | undefined): unknown {
  if (!place) return value;
  if (place.fields.length > 0) return REDACTED;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++)
      value[index] = redactAt(value[index], place.item(index));
  } else if (isJsonObject(value)) {
    for (const key of Object.keys(value)) value[key] = redactAt(value[key], place.key(key));
  }
  return value;
}
