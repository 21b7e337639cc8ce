import type { Operation } from '../../catalog/index.js';
import {
  doubted,
  fitOf,
  type IntentFit,
  intentOfVerb,
  NOUN_VERBS,
  PLAIN_VERBS,
  strongest,
} from '../language/verbs.js';
import { lemmasOf } from '../language/words.js';
import type { Query } from './query.js';

const PLURAL = /[^sui]s$/i;

/** What a write is likely for, when only its method and its path tell. */
const BY_METHOD = {
  DELETE: fitOf('remove > > > act'),
  PATCH: fitOf('update > act > > > create remove'),
  item: fitOf('update > create act > > > remove'),
  collection: fitOf('create > > act > update'),
  action: fitOf('act > create > update > > remove'),
};

/** What an operation is for, whatever it acts on. */
export interface Purpose {
  fit: IntentFit;
  /** Its own verbs, other than those that only repeat the method. */
  ownVerbs: string[];
  /** 1 when it is about many things, and -1 when it is about one. */
  number: number;
  /** Its path ends in a verb, as in `/invoices/{id}/send`. */
  isAction: boolean;
  isDestructive: boolean;
}

/** The method says most, but many APIs also update, remove and search by POST, and only their verbs tell. */
export function purposeOf(
  operation: Operation,
  title: Query,
  lastSegment: string,
  givesList: boolean,
): Purpose {
  const { method, isWrite, docs } = operation;
  const isItem = lastSegment.endsWith('}');
  const isCollection = !isItem && PLURAL.test(lastSegment);
  const [lastWord = ''] = isItem ? [] : lemmasOf(lastSegment);
  const isVerb =
    intentOfVerb(lastWord) !== undefined && !(NOUN_VERBS.has(lastWord) && (isCollection || !isWrite));
  const nameVerb = lemmasOf(docs.name ?? '').find(
    (word) =>
      word !== method.toLowerCase() &&
      (PLAIN_VERBS.has(word) || (!NOUN_VERBS.has(word) && intentOfVerb(word))),
  );
  const phraseVerbs = docs.phrases.map((phrase) => lemmasOf(phrase)[0] ?? '');
  const [first, second, third] = title.words.map(({ lemma }) => lemma);
  const titleVerb = intentOfVerb(first ?? '')
    ? first
    : title.words.find(({ role }) => role === 'verb')?.lemma;
  const verbs = [isVerb ? lastWord : '', titleVerb ?? '', nameVerb ?? ''].filter(intentOfVerb);
  // "Create or update" states two purposes.
  const stated = [verbs[0], /^(or|and)$/.test(second ?? '') ? third?.replace(/s$/, '') : ''].flatMap(
    (verb) => intentOfVerb(verb ?? '') ?? [],
  );

  const isPlain = method === 'DELETE' || method === 'PATCH';
  const usual =
    BY_METHOD[
      isPlain ? method : isItem || method === 'PUT' ? 'item' : isCollection ? 'collection' : 'action'
    ];
  const isOpenToVerbs = !isPlain && stated.length > 0;
  const fit = strongest(
    isWrite
      ? [
          ...(isOpenToVerbs ? [...stated, doubted(usual)] : [usual]),
          ...phraseVerbs.flatMap((verb) => intentOfVerb(verb) ?? []),
        ]
      : [fitOf(method === 'HEAD' || method === 'OPTIONS' ? '> read' : 'read'), ...stated.map(doubted)],
  );

  const saysMany =
    (isItem ? [titleVerb] : verbs).some((verb) => verb === 'list' || verb === 'search') ||
    (isItem && title.words.some(({ lemma }) => lemma === 'all'));
  const isMany =
    saysMany || (!isWrite && givesList) || (!isItem && (isCollection ? method !== 'POST' : title.number > 0));
  return {
    fit,
    ownVerbs: [...verbs, ...phraseVerbs].filter((verb) => !PLAIN_VERBS.has(verb)),
    number: isMany ? 1 : -1,
    isAction: isVerb || (method === 'POST' && !isItem && !isCollection),
    isDestructive: isWrite && (method === 'DELETE' || stated[0]?.remove === 1),
  };
}
