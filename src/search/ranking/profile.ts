import type { Operation } from '../../catalog/index.js';
import { GENERAL_THESAURUS } from '../language/thesaurus.js';
import { PLAIN_VERBS } from '../language/verbs.js';
import { firstSentence, plainText } from '../language/words.js';
import { type Purpose, purposeOf } from './purpose.js';
import { parseQuery } from './query.js';
import { SchemaReader } from './schema-terms.js';
import { halvesOf, type Vocabulary } from './vocabulary.js';
import { WEIGHTS } from './weights.js';

const DESCRIPTION_LENGTH = 700;
const TITLE_LENGTH = 200;
/** A field with more words than this says less with each. */
const SHORT_FIELD = 8;
/** Prefixes, versions, formats and bare verbs, which say nothing of what a path is about. */
const PATH_NOISE =
  /^(api|rest|json|get|list|create|update|delete|v\d[a-z\d.]*|[\d.-]+)$|\{[^{}]*\}|\.json$/gi;
const ID_WORD = /^([gs]?id|uuid|name|number|key|index|slug)$/;

/** What an operation is, as numbers of words. */
export interface Profile extends Omit<Purpose, 'verbs' | 'isAction'> {
  operation: Operation;
  /** The words of the last literal path segment: the thing it acts on, or the action. */
  resource: number[];
  path: number[];
  /** Each way that it is named: its summary, its own id, the reference's phrases. */
  titles: number[][];
  verbs: number[];
  /** The nouns for what it acts on. */
  objects: number[];
  /** The things whose ids it takes. */
  givens: number[];
  depth: number;
}

export type WeightedTerms = [terms: number[], weight: number];

/** The first sentence that says what an operation does, from whichever field has one. */
export function titleOf({ summary, docs }: Operation): string {
  return firstSentence(plainText(summary || docs.description, TITLE_LENGTH));
}

/** Reads operations into profiles. A text that several share is read once. */
export class Profiler {
  private readonly texts = new Map<string, number[]>();
  private readonly segments = new Map<string, number[]>();
  private readonly schemas = new SchemaReader((text) => this.terms(text));

  constructor(private readonly vocabulary: Vocabulary) {}

  read(operation: Operation): { profile: Profile; fields: WeightedTerms[] } {
    const { docs, summary } = operation;
    const titleText = titleOf(operation);
    const title = this.terms(titleText);
    const name = this.terms(docs.name ?? '');
    const phrases = docs.phrases.map((phrase) => this.terms(phrase));
    const prose = plainText(docs.description, DESCRIPTION_LENGTH);
    const lead = summary ? this.terms(firstSentence(prose)) : [];

    const segments = operation.path.split(/[/#?]/).filter(Boolean);
    const written = segments.map((segment) => this.termsOfSegment(segment));
    const own = title.concat(name, lead);
    const bySegment = written.map((terms) => this.inOwnWords(terms, own, title));
    const literals = bySegment.filter((terms) => terms.length > 0);
    const resource = literals.at(-1) ?? [];
    const path = joined(literals);
    const identified = this.terms(operation.path.match(/\{[^{}]*\}/g)?.join(' ') ?? '').filter(
      (term) => !ID_WORD.test(this.vocabulary.words[term]!),
    );

    const request = parseQuery(titleText.replace(/^(\w+[^s])s\b/, '$1'));
    const { verbs, isAction, fit, number } = purposeOf(operation, request, segments.at(-1) ?? '');
    const titleObject = request.words.find(({ role }) => role === 'object')?.lemma ?? '';
    const target = isAction ? (literals.at(-2) ?? []) : [];
    const [input, output] = [this.schemas.inputOf(operation), this.schemas.outputOf(operation)];
    const fields: WeightedTerms[] = [
      [resource, WEIGHTS.resource],
      [target, WEIGHTS.target],
      [path.concat(...written).filter((term) => !resource.includes(term)), WEIGHTS.parent],
      [identified, WEIGHTS.pathParameter],
      diluted(title, WEIGHTS.title),
      [joined(phrases), WEIGHTS.phraseOfReference],
      [name, titleText ? WEIGHTS.name : WEIGHTS.title],
      [this.terms(docs.tags.join(' ')), WEIGHTS.tag],
      diluted(lead, WEIGHTS.lead),
      diluted(
        this.vocabulary.add(`${summary.slice(titleText.length, DESCRIPTION_LENGTH)} ${prose}`),
        WEIGHTS.description,
        4,
      ),
      diluted(this.terms([docs.note, ...docs.guide].join(' ')), WEIGHTS.guide, 4),
      diluted(this.terms(plainText(docs.topic ?? '', DESCRIPTION_LENGTH / 2)), WEIGHTS.topic, 4),
      diluted(input.names, operation.isWrite ? WEIGHTS.input : WEIGHTS.filter, 3),
      diluted(input.details, WEIGHTS.inputDetail, 8),
      diluted(output.names, operation.isWrite ? WEIGHTS.outputOfWrite : WEIGHTS.output, 4),
      diluted([...input.about, ...output.about], WEIGHTS.about, 3),
    ];
    const profile: Profile = {
      fit,
      number,
      operation,
      resource,
      path,
      titles: [title, ...phrases, name]
        .map((terms) => this.withoutPlainVerbs(terms))
        .filter((terms) => terms.length > 0),
      verbs: this.terms(verbs.join(' ')),
      objects: [...resource.slice(-1), ...target.slice(-1), ...this.terms(titleObject)],
      givens: identified.concat(...bySegment.filter((_terms, at) => segments[at + 1]?.includes('{'))),
      depth: segments.length,
    };
    return { profile, fields };
  }

  private terms(text: string): number[] {
    let terms = this.texts.get(text);
    if (!terms) this.texts.set(text, (terms = this.vocabulary.add(text)));
    return terms;
  }

  private termsOfSegment(segment: string): number[] {
    let terms = this.segments.get(segment);
    if (!terms) this.segments.set(segment, (terms = this.terms(segment.replace(PATH_NOISE, ' '))));
    return terms;
  }

  private withoutPlainVerbs(terms: number[]): number[] {
    return terms.filter((term) => !PLAIN_VERBS.has(this.vocabulary.words[term]!));
  }

  /** Paths run words together and shorten them. The operation's own text tells what they stand for. */
  private inOwnWords(terms: number[], own: number[], title: number[]): number[] {
    if (terms.every((term) => title.includes(term))) return terms;
    const { vocabulary } = this;
    const isOwn = (word: string): boolean => own.includes(vocabulary.idOf(word) ?? -1);
    return terms.flatMap((term) => {
      if (title.includes(term)) return term;
      const word = vocabulary.words[term]!;
      const halves = halvesOf(word, isOwn);
      if (halves) return halves.map((half) => vocabulary.idOf(half)!);
      const isLongFor = (long: string): boolean =>
        long.length > word.length && long.includes(word) && GENERAL_THESAURUS.joins(word, long);
      return title.find((other) => isLongFor(vocabulary.words[other]!)) ?? term;
    });
  }
}

/** `flat` takes several times as long. */
function joined(lists: number[][]): number[] {
  return ([] as number[]).concat(...lists);
}

function diluted(terms: number[], weight: number, allowance = 1): WeightedTerms {
  return [terms, weight * Math.min(1, Math.sqrt((SHORT_FIELD * allowance) / terms.length))];
}
