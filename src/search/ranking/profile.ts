import type { Operation } from '../../catalog/index.js';
import type { Host } from '../../hosts/index.js';
import { GENERAL_THESAURUS } from '../language/thesaurus.js';
import { PLAIN_VERBS } from '../language/verbs.js';
import { firstSentence, plainText } from '../language/words.js';
import type { Field } from './postings.js';
import { purposeOf, type Purpose } from './purpose.js';
import { parseQuery } from './query.js';
import { SchemaReader } from './schema-terms.js';
import { halvesOf, type Vocabulary } from './vocabulary.js';

const DESCRIPTION_LENGTH = 700;
const TITLE_LENGTH = 200;
const SPARSE_INPUT = 8;
/** A format, as in `/orders.json`, or a last slash. */
const PATH_ENDING = /\.(json|\{\w+\})$|\/$/;
/** Procedures are named after a dot, a colon or an equals sign: `/chat.update`, `/{id}:cancel`, `/#Action=Send`. */
const SEGMENT_END = /[/#?=:]|(?<=[a-z])\.(?![^{]*\})/;
/** Prefixes, versions, formats and bare verbs, which say nothing of what a path is about. */
const PATH_NOISE = /^(api|rest|json|get|list|create|update|delete|v\d[a-z\d.]*|[\d.-]+)$|\{[^{}]*\}/gi;
const ID_WORD = /^([gs]?id|uuid|name|number|key|index|slug)$/;
/** A path with one of these mostly has an ordinary counterpart, which is the one that people mean. */
const SPECIAL =
  /^(admin|internal|staff|sudo|master|enterprise|simulation|sandbox|legacy|beta|experimental|batch|bulk)$/;

/** What an operation is. Each list of numbers is a list of words. */
export interface Profile extends Omit<Purpose, 'isAction'> {
  operation: Operation;
  /** Its tag, or else the start of its path. */
  topic: string;
  path: number[];
  /** The last word of the path. */
  thing: number[];
  /** The segments before that which take no id, as `issuing` in `/issuing/cards`. */
  namespaces: number[];
  special: number[];
  /** Each way that it is named: its summary, its own id, the reference's phrases. */
  titles: number[][];
  verbs: number[];
  /** The nouns for what it acts on. */
  objects: number[];
  /** The things whose ids it takes. */
  givens: number[];
  inputs: number[];
  /** It is deprecated, or the adapter says that it is not meant for agents. That is advice, and wrong at times. */
  isDiscouraged: boolean;
}

/** The first sentence that says what an operation does, from whichever field has one. */
export function titleOf({ summary, docs }: Operation): string {
  return firstSentence(plainText(summary || docs.description, TITLE_LENGTH));
}

/** Reads operations into profiles. A text that several share is read once. */
export class Profiler {
  private readonly texts = new Map<string, number[]>();
  private readonly schemas = new SchemaReader((text) => this.terms(text));
  /** The paths that go on with an id. */
  private readonly collections: Set<string>;

  constructor(
    private readonly vocabulary: Vocabulary,
    operations: readonly Operation[],
    private readonly adapter: Host['adapter'],
  ) {
    const parents = operations.map(
      ({ path }) => /^(.*[^}])\/\{[^/]*\}$/.exec(path.replace(PATH_ENDING, ''))?.[1],
    );
    this.collections = new Set(parents.filter((parent) => parent !== undefined));
  }

  read(operation: Operation): { profile: Profile; fields: Field[] } {
    const { docs, summary, isWrite } = operation;
    const { words } = this.vocabulary;
    const titleText = titleOf(operation);
    const title = this.terms(titleText);
    const name = this.terms(docs.name ?? '');
    const phrases = docs.phrases.map((phrase) => this.terms(phrase));
    const prose = plainText(docs.description, DESCRIPTION_LENGTH);
    const lead = summary ? this.terms(firstSentence(prose)) : [];

    const route = operation.path.replace(PATH_ENDING, '');
    const segments = route.split(SEGMENT_END).filter(Boolean);
    const written = segments.map((segment) => this.terms(segment.replace(PATH_NOISE, ' ')));
    const own = title.concat(name, lead);
    const literals = written
      .map((terms, at) => ({
        terms: this.inOwnWords(terms, own, title),
        takesId: segments[at + 1]?.includes('{'),
      }))
      .filter(({ terms }) => terms.length > 0);
    const path = termsOf(literals);
    const thing = path.slice(-1);
    const identified = this.terms(route.match(/\{[^{}]*\}/g)?.join(' ') ?? '').filter(
      (term) => !ID_WORD.test(words[term]!),
    );

    const request = parseQuery(titleText.replace(/^(\w+[^s])s\b/, '$1'));
    const success = docs.responses.find(({ status }) => status.startsWith('2'));
    const givesList =
      this.collections.has(route) || operation.resolve(success?.schema ?? {}).type === 'array';
    const { isAction, ...purpose } = purposeOf(operation, request, segments.at(-1) ?? '', givesList);
    const actedOn = (isAction && literals.at(-2)?.terms) || [];
    const [input, output] = [this.schemas.inputOf(operation), this.schemas.outputOf(operation)];
    // An update that hardly names its fields, such as a JSON Patch, changes those that it returns.
    const inputs =
      purpose.fit.update === 1 && input.names.length < SPARSE_INPUT
        ? input.names.concat(output.names)
        : input.names;

    const fields: Field[] = [
      ['path', path.concat(...written)],
      ['path', ([] as number[]).concat(...phrases)],
      ['prose', title, 'line'],
      ['prose', lead, 'line'],
      [
        'prose',
        this.vocabulary.add(`${summary.slice(titleText.length, DESCRIPTION_LENGTH)} ${prose}`),
        'text',
      ],
      ['prose', this.terms([docs.note, ...docs.guide].join(' ')), 'text'],
      ['prose', this.terms(success?.description.slice(0, TITLE_LENGTH) ?? ''), 'text'],
      ['prose', input.choices, 'text'],
      [isWrite ? 'prose' : 'context', inputs, 'text'],
      ['context', input.details, 'text'],
      ['context', isWrite ? [] : output.names.concat(output.choices), 'text'],
      ['context', input.about.concat(output.about), 'text'],
      ['context', actedOn.concat(identified)],
      ['context', this.terms(plainText(docs.topic ?? '', DESCRIPTION_LENGTH / 2)), 'text'],
      [titleText ? 'label' : 'prose', name],
      ['label', this.terms(docs.tags.join(' '))],
    ];
    const profile: Profile = {
      ...purpose,
      operation,
      topic: docs.tags[0] ?? String(literals[0]?.terms),
      path,
      thing,
      namespaces: termsOf(literals.slice(0, actedOn.length > 0 ? -2 : -1).filter(({ takesId }) => !takesId)),
      special: path.filter((term) => SPECIAL.test(words[term]!)),
      titles: [title, ...phrases, name]
        .map((terms) => terms.filter((term) => term === thing[0] || !PLAIN_VERBS.has(words[term]!)))
        .filter((terms) => terms.length > 0),
      verbs: this.terms(purpose.ownVerbs.join(' ')),
      objects: thing.concat(
        actedOn.slice(-1),
        this.terms(request.words.find(({ role }) => role === 'object')?.lemma ?? ''),
      ),
      givens: identified.concat(termsOf(literals.filter(({ takesId }) => takesId))),
      inputs: [...new Set(inputs.concat(identified))],
      isDiscouraged:
        docs.deprecated || (!!docs.authorization && !!this.adapter.excludesAgents?.(docs.authorization)),
    };
    return { profile, fields };
  }

  private terms(text: string): number[] {
    let terms = this.texts.get(text);
    if (!terms) this.texts.set(text, (terms = this.vocabulary.add(text)));
    return terms;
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

/** `flatMap` takes several times as long. */
function termsOf(segments: { terms: number[] }[]): number[] {
  return ([] as number[]).concat(...segments.map(({ terms }) => terms));
}
