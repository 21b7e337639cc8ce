import { type IntentFit, intentOfVerb, INTENTS, NOUN_VERBS, PLAIN_VERBS } from '../language/verbs.js';
import { firstSentence, lemmasOf, plainText } from '../language/words.js';
import { topLevelFields } from '../openapi/schemas.js';
import { asList, asText, asTexts } from '../openapi/values.js';
import type { Operation, Schema } from '../operation.js';
import type { Vocabulary } from './vocabulary.js';
import { WEIGHTS } from './weights.js';

const DESCRIPTION_LENGTH = 600;
const DETAIL_LENGTH = 120;
const MAX_FIELDS = 80;
const MAX_CHOICES = 20;
/** A field with more words than this says less with each. */
const SHORT_FIELD = 8;
/** Prefixes, versions and format suffixes, which tell no operation from another. */
const PATH_NOISE = /^(api|rest|v\d[a-z\d.]*|[\d.-]+)$|\{[^{}]*\}|\.json$/gi;
const ENVELOPE = /^(data|attributes|input|payload|spec)$/;

/** What an operation is, as numbers of words. */
export interface Profile {
  operation: Operation;
  /** The words of the last literal path segment: the thing it acts on, or the action. */
  resource: number[];
  path: number[];
  /** Each way that it is named: its summary, its own id, the reference's phrases. */
  titles: number[][];
  fit: IntentFit;
  /** Whether it reads many things or one; undefined for a write. */
  isList?: boolean;
  depth: number;
}

export type WeightedTerms = [terms: number[], weight: number];

interface FieldTerms {
  names: number[];
  details: number[];
}

/** The first sentence that says what an operation does, from whichever field has one. */
export function titleOf({ summary, docs }: Operation): string {
  return firstSentence(plainText(summary || docs.description, 200));
}

/** Reads operations into profiles. What several share, such as a schema, is read once. */
export class Profiler {
  private readonly texts = new Map<string, number[]>();
  private readonly schemas = new Map<Schema, FieldTerms>();
  private readonly outputs = new Map<Schema, number[]>();

  constructor(private readonly vocabulary: Vocabulary) {}

  read(operation: Operation): { profile: Profile; fields: WeightedTerms[] } {
    const { docs, summary } = operation;
    const segments = operation.path.split(/[/#?]/).filter(Boolean);
    const literals = segments.map((segment) => this.terms(segment.replace(PATH_NOISE, ' ')));
    const resource = literals.findLast((terms) => terms.length > 0) ?? [];
    const path = literals.flat();
    const title = titleOf(operation);
    const titles = [title, ...docs.phrases].map((text) => this.terms(text));
    const name = this.terms(docs.name ?? '');
    const prose = plainText(docs.description, DESCRIPTION_LENGTH);
    const inputs = this.inputsOf(operation);

    const fields: WeightedTerms[] = [
      [resource, WEIGHTS.resource],
      [path.filter((term) => !resource.includes(term)), WEIGHTS.parent],
      diluted(titles[0]!, WEIGHTS.title),
      [titles.slice(1).flat(), WEIGHTS.title],
      [name, title ? WEIGHTS.name : WEIGHTS.title],
      [this.terms(docs.tags.join(' ')), WEIGHTS.tag],
      diluted(summary ? this.terms(firstSentence(prose)) : [], WEIGHTS.lead),
      diluted(
        this.vocabulary.add(`${summary.slice(title.length, DESCRIPTION_LENGTH)} ${prose}`),
        WEIGHTS.description,
        4,
      ),
      diluted(this.vocabulary.add([docs.note, ...docs.guide].join(' ')), WEIGHTS.lead, 4),
      diluted(inputs.names, WEIGHTS.input, 3),
      diluted(inputs.details, WEIGHTS.inputDetail, 8),
      diluted(this.outputOf(operation), WEIGHTS.output, 4),
    ];
    const endsInParameter = /\}(\.\w+)?\/?([#?].*)?$/.test(operation.path);
    const profile: Profile = {
      operation,
      resource,
      path,
      titles: [...titles, name].filter((terms) => terms.length > 0),
      fit: fitOf(operation, title, segments.at(-1) ?? '', endsInParameter),
      isList: operation.isWrite ? undefined : !endsInParameter && isListing(operation, title, segments),
      depth: segments.length,
    };
    return { profile, fields };
  }

  private terms(text: string): number[] {
    let terms = this.texts.get(text);
    if (!terms) this.texts.set(text, (terms = this.vocabulary.add(text)));
    return terms;
  }

  private inputsOf({ parameters, requestBody, resolve }: Operation): FieldTerms {
    const inputs: FieldTerms = { names: [], details: [] };
    for (const { name, in: place, description, schema } of parameters.slice(0, MAX_FIELDS)) {
      if (place === 'header' || place === 'cookie') continue;
      inputs.names.push(...this.terms(name.slice(0, DETAIL_LENGTH)));
      if (place !== 'path') inputs.details.push(...this.detailsOf(description, resolve(schema ?? {})));
    }
    const schema = requestBody?.content[0]?.schema;
    if (!schema) return inputs;
    const body = this.fieldsOf(resolve(schema), resolve, true);
    return { names: inputs.names.concat(body.names), details: inputs.details.concat(body.details) };
  }

  private fieldsOf(schema: Schema, resolve: Operation['resolve'], opensEnvelope: boolean): FieldTerms {
    let terms = this.schemas.get(schema);
    if (terms) return terms;
    terms = { names: [], details: [] };
    for (const [name, node] of [...topLevelFields(schema, resolve)].slice(0, MAX_FIELDS)) {
      const field = resolve(node);
      if (field.readOnly === true) continue;
      const inner = opensEnvelope && ENVELOPE.test(name) ? this.fieldsOf(field, resolve, false) : undefined;
      terms.names.push(...(inner?.names ?? this.terms(name.slice(0, DETAIL_LENGTH))));
      terms.details.push(...(inner?.details ?? this.detailsOf(asText(field.description), field)));
    }
    if (opensEnvelope) this.schemas.set(schema, terms);
    return terms;
  }

  private detailsOf(description: string | undefined, schema: Schema): number[] {
    const choices = asTexts(asList(schema.enum).slice(0, MAX_CHOICES)).join(' ');
    const described = this.terms(description?.slice(0, DETAIL_LENGTH) ?? '');
    return choices ? described.concat(this.terms(choices.slice(0, 2 * DETAIL_LENGTH))) : described;
  }

  private outputOf({ docs, isWrite, resolve }: Operation): number[] {
    const node = !isWrite && docs.responses.find(({ schema }) => schema)?.schema;
    if (!node) return [];
    const schema = resolve(node);
    let terms = this.outputs.get(schema);
    if (!terms) {
      const names = [...topLevelFields(schema, resolve).keys()].slice(0, MAX_FIELDS);
      this.outputs.set(schema, (terms = names.flatMap((name) => this.terms(name.slice(0, DETAIL_LENGTH)))));
    }
    return terms;
  }
}

function diluted(terms: number[], weight: number, allowance = 1): WeightedTerms {
  return [terms, weight * Math.min(1, Math.sqrt((SHORT_FIELD * allowance) / terms.length))];
}

function isListing({ docs }: Operation, title: string, segments: string[]): boolean {
  const last = segments.at(-1)?.replace(/\.\w+$/, '') ?? '';
  return /[^su]s$|search$/i.test(last) || /\b(list|all)/i.test(title) || /list/i.test(docs.name ?? '');
}

/** The method says most, but many APIs also update, remove and search by POST, and only their verbs tell. */
function fitOf(
  operation: Operation,
  title: string,
  lastSegment: string,
  endsInParameter: boolean,
): IntentFit {
  const { method, isWrite, docs } = operation;
  if (!isWrite) return { read: method === 'GET' || method === 'QUERY' ? 1 : 0.6 };
  const [action = ''] = endsInParameter ? [] : lemmasOf(lastSegment);
  const isAction = !NOUN_VERBS.has(action) || !/s(\.\w+)?$/.test(lastSegment);
  const nameVerb = lemmasOf(docs.name ?? '').find((word) => PLAIN_VERBS.has(word) && word !== 'post');
  const verbs = [isAction ? action : '', lemmasOf(title)[0], nameVerb];
  const stated = verbs.map((verb) => intentOfVerb(verb ?? '')).find(Boolean);
  const byPhrase = docs.phrases.map((phrase) => intentOfVerb(lemmasOf(phrase)[0] ?? '') ?? {});
  return strongest([...fitsByMethod(method, endsInParameter, stated), ...byPhrase]);
}

function fitsByMethod(method: string, endsInParameter: boolean, stated: IntentFit | undefined): IntentFit[] {
  if (method === 'DELETE') return [{ remove: 1, act: 0.4, update: 0.2 }];
  if (method === 'PATCH') return [{ update: 1, act: 0.6, create: 0.25, remove: 0.2 }];
  if (method === 'PUT') return [{ update: 0.9, create: 0.55, act: 0.6, remove: 0.15 }, stated ?? {}];
  const anyWrite = { create: 0.45, update: 0.35, act: 0.7, remove: 0.15 };
  return [anyWrite, stated ?? (endsInParameter ? { update: 0.9, create: 0.7 } : { create: 0.9, act: 1 })];
}

export function strongest(fits: IntentFit[]): IntentFit {
  return Object.fromEntries(
    INTENTS.map((intent) => [intent, fits.reduce((most, fit) => Math.max(most, fit[intent] ?? 0), 0)]),
  );
}
