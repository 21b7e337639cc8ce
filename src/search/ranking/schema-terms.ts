import { asList, asText, asTexts, type Operation, type Schema, topLevelFields } from '../../catalog/index.js';
import { plainText } from '../language/words.js';

const DETAIL_LENGTH = 140;
const ABOUT_LENGTH = 300;
const MAX_FIELDS = 80;
const MAX_CHOICES = 20;
/** A schema with no more fields than this only wraps the objects in it. */
const ENVELOPE_FIELDS = 2;
const ENVELOPE = /^(data|attributes|input|payload|spec|entries|items|results?|values?)$/;
const PARTS = ['names', 'choices', 'details', 'about'] as const;

type Resolve = Operation['resolve'];

/** The names of a schema's fields, their allowed values, their descriptions, and what it says of itself. */
export type SchemaTerms = Record<(typeof PARTS)[number], number[]>;

/** The words of what operations take and give. A schema that several share is read once. */
export class SchemaReader {
  private readonly outer = new Map<Schema, SchemaTerms>();
  private readonly wrapped = new Map<Schema, SchemaTerms>();

  constructor(private readonly terms: (text: string) => number[]) {}

  inputOf({ parameters, requestBody, resolve }: Operation): SchemaTerms {
    const found = merged([this.read(requestBody?.content[0]?.schema, resolve, this.outer)]);
    for (const { name, in: place, description, schema = {} } of parameters.slice(0, MAX_FIELDS)) {
      if (place === 'header' || place === 'cookie') continue;
      this.addField(found, place === 'path' ? '' : name, description, resolve(schema), resolve);
    }
    return found;
  }

  outputOf({ docs, resolve }: Operation): SchemaTerms {
    return this.read(docs.responses.find(({ schema }) => schema)?.schema, resolve, this.outer);
  }

  private read(node: Schema | undefined, resolve: Resolve, known: Map<Schema, SchemaTerms>): SchemaTerms {
    if (!node) return merged([]);
    const schema = resolve((resolve(node).items ?? node) as Schema);
    if (known.has(schema)) return known.get(schema)!;
    const about = plainText([asText(schema.title), asText(schema.description)].join(' '), ABOUT_LENGTH);
    const own: SchemaTerms = { names: [], choices: [], details: [], about: this.terms(about) };
    const parts = [own];
    const fields = [...topLevelFields(schema, resolve)].slice(0, MAX_FIELDS);
    for (const [name, child] of fields) {
      const field = resolve(child);
      this.addField(own, name, asText(field.description), field, resolve);
      const isEnvelope = known === this.outer && (fields.length <= ENVELOPE_FIELDS || ENVELOPE.test(name));
      if (isEnvelope && field.type !== 'string') parts.push(this.read(field, resolve, this.wrapped));
    }
    known.set(schema, merged(parts));
    return known.get(schema)!;
  }

  private addField(
    found: SchemaTerms,
    name: string,
    description: string | undefined,
    schema: Schema,
    resolve: Resolve,
  ): void {
    found.names.push(...this.terms(name.slice(0, DETAIL_LENGTH)));
    found.details.push(...this.terms(description?.slice(0, DETAIL_LENGTH) ?? ''));
    const choices = asList(schema.enum ?? resolve((schema.items ?? {}) as Schema).enum).slice(0, MAX_CHOICES);
    if (choices.length > 0)
      found.choices.push(...this.terms(asTexts(choices).join(' ').slice(0, ABOUT_LENGTH)));
  }
}

function merged(parts: SchemaTerms[]): SchemaTerms {
  const all: SchemaTerms = { names: [], choices: [], details: [], about: [] };
  for (const name of PARTS) all[name] = all[name].concat(...parts.map((part) => part[name]));
  return all;
}
