import type { BodyVariant, FieldEncoding, Operation } from '../../catalog/index.js';
import { type JsonObject, stringifyJson } from '../../platform/index.js';
import type { ByteBudget } from './limits.js';
import { kindOf } from './media-type.js';
import { shapeOf, takesStructure } from './shape.js';
import { joinEncoded, type PairWriter, type Style, writeBracketed, writePairs } from './styles.js';
import { isStructured, percentEncode, scalarText } from './text.js';

export type FormDeclaration = Pick<BodyVariant, 'schema' | 'encoding'>;

export function formText(
  operation: Operation,
  form: FormDeclaration,
  fields: JsonObject,
  budget: ByteBudget,
): string {
  const pairs: string[] = [];
  writeForm(operation, form, fields, (name, pieces, delimiter = ',') => {
    const pair = `${percentEncode(name)}=${joinEncoded(pieces, delimiter, percentEncode)}`;
    budget.spend(pair.length + Math.sign(pairs.length));
    pairs.push(pair);
  });
  return pairs.join('&');
}

/** Follows a field's `encoding`. Without one, a list of scalars repeats its key and the rest nests in brackets. */
export function writeForm(
  operation: Operation,
  form: FormDeclaration,
  fields: JsonObject,
  write: PairWriter,
): void {
  const { properties } = shapeOf(operation, form.schema);
  for (const [name, value] of Object.entries(fields)) {
    const encoding = encodingOf(form, name);
    const style = styleOf(encoding);
    if (style) {
      writePairs(name, value, style, write);
    } else if (!isStructured(value)) {
      write(name, [scalarText(value)]);
    } else if (encoding.contentType && kindOf(encoding.contentType) === 'json') {
      write(name, [stringifyJson(value)]);
    } else if (Array.isArray(value) && !value.some(isStructured)) {
      for (const item of value) write(name, [scalarText(item)]);
    } else if (properties.has(name) && !takesStructure(shapeOf(operation, properties.get(name)))) {
      // A structure in a field that is not declared as one can only be meant as JSON text.
      write(name, [stringifyJson(value)]);
    } else {
      writeBracketed(name, value, write);
    }
  }
}

export function encodingOf({ encoding }: FormDeclaration, field: string): FieldEncoding {
  return (encoding && Object.hasOwn(encoding, field) && encoding[field]) || {};
}

export function styleOf({ style, explode }: FieldEncoding): Style | undefined {
  if (style === undefined && explode === undefined) return undefined;
  return { style: style ?? 'form', explode: explode ?? (style ?? 'form') === 'form' };
}
