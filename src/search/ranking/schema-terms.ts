import { asList, asText, asTexts, type Operation, type Schema, topLevelFields } from '../../catalog/index.js';
import { plainText } from '../language/words.js';

const DETAIL_LENGTH = 140;
const ABOUT_LENGTH = 300;
const MAX_FIELDS = 80;
const MAX_CHOICES = 20;
const ENVELOPE = /^(data|attributes|input|payload|spec|entries|items|results?|values?)$/;

type Resolve = Operation['resolve'];

export interface SchemaTerms {
  /** Of its fields. */
  names: number[];
  /** The fields' descriptions and allowed values. */
  details: number[];
  /** What the schema says of itself. */
  about: number[];
}

/** The words of what operations take and give. A schema that several share is read once. */
export class SchemaReader {
  private readonly inputs = new Map<Schema, SchemaTerms>();
  private readonly outputs = new Map<Schema, SchemaTerms>();

  constructor(private readonly terms: (text: string) => number[]) {}

  inputOf({ parameters, requestBody, resolve }: Operation): SchemaTerms {
    const body = this.read(requestBody?.content[0]?.schema, resolve, this.inputs);
    const [names, details] = [[...body.names], [...body.details]];
    for (const { name, in: place, description, schema } of parameters.slice(0, MAX_FIELDS)) {
      if (place === 'header' || place === 'cookie') continue;
      if (place !== 'path') names.push(...this.terms(name.slice(0, DETAIL_LENGTH)));
      details.push(...this.detailsOf(description, resolve(schema ?? {})));
    }
    return { names, details, about: body.about };
  }

  outputOf({ docs, resolve }: Operation): SchemaTerms {
    return this.read(docs.responses.find(({ schema }) => schema)?.schema, resolve, this.outputs);
  }

  private read(
    node: Schema | undefined,
    resolve: Resolve,
    known: Map<Schema, SchemaTerms>,
    depth = 0,
  ): SchemaTerms {
    const outer = resolve(node ?? {});
    const schema = outer.items ? resolve(outer.items as Schema) : outer;
    let found = node && known.get(schema);
    if (found) return found;
    const about = [asText(schema.title), asText(schema.description)].join(' ');
    found = { names: [], details: [], about: [...this.terms(plainText(about, ABOUT_LENGTH))] };
    for (const [name, child] of [...topLevelFields(schema, resolve)].slice(0, MAX_FIELDS)) {
      const field = resolve(child);
      if (known === this.inputs && field.readOnly === true) continue;
      if (depth === 0 && ENVELOPE.test(name)) {
        const inner = this.read(field, resolve, known, 1);
        for (const part of ['names', 'details', 'about'] as const)
          found[part] = found[part].concat(inner[part]);
      }
      found.names.push(...this.terms(name.slice(0, DETAIL_LENGTH)));
      if (known === this.inputs) found.details.push(...this.detailsOf(asText(field.description), field));
    }
    if (node) known.set(schema, found);
    return found;
  }

  private detailsOf(description: string | undefined, schema: Schema): number[] {
    const described = this.terms(description?.slice(0, DETAIL_LENGTH) ?? '');
    if (!schema.enum) return described;
    const choices = asTexts(asList(schema.enum).slice(0, MAX_CHOICES)).join(' ');
    return described.concat(this.terms(choices.slice(0, 2 * DETAIL_LENGTH)));
  }
}
