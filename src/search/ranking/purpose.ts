import type { Operation } from '../../catalog/index.js';
import {
  type IntentFit,
  intentOfVerb,
  NOUN_VERBS,
  PLAIN_VERBS,
  scaled,
  strongest,
} from '../language/verbs.js';
import { lemmasOf } from '../language/words.js';
import type { Query } from './query.js';

const PLURAL = /[^sui]s(\.\w+)?$/i;

/** What an operation is for, whatever it acts on. */
export interface Purpose {
  fit: IntentFit;
  /** Its own verbs, other than those that only repeat the method. */
  verbs: string[];
  /** From -1 when it is about one thing to 1 when it is about many. */
  number: number;
  /** Its path ends in a verb, as in `/invoices/{id}/send`. */
  isAction: boolean;
}

/** The method says most, but many APIs also update, remove and search by POST, and only their verbs tell. */
export function purposeOf(operation: Operation, title: Query, lastSegment: string): Purpose {
  const { method, isWrite, docs } = operation;
  const isItem = /\}(\.\w+)?$/.test(lastSegment);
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
  const verbs = [isVerb ? lastWord : '', title.words[0]?.lemma ?? '', nameVerb ?? ''].filter(intentOfVerb);
  const stated = intentOfVerb(verbs[0] ?? '');
  const fits = isWrite
    ? [
        ...fitsOfWrite(method, isItem, isCollection, stated),
        ...phraseVerbs.map((verb) => intentOfVerb(verb) ?? {}),
      ]
    : [{ read: method === 'GET' || method === 'QUERY' ? 1 : 0.7 }, scaled(stated ?? {}, 0.6)];

  const saysMany =
    verbs.some((verb) => verb === 'list' || verb === 'search') || /\blist|List/.test(docs.name ?? '');
  const isMany = saysMany || (isCollection ? method !== 'POST' : title.number > 0);
  return {
    fit: strongest(fits),
    verbs: [...verbs, ...phraseVerbs].filter((verb) => !PLAIN_VERBS.has(verb)),
    number: isMany && (saysMany || !isItem) ? 1 : -1,
    isAction: isVerb || (method === 'POST' && !isItem && !isCollection),
  };
}

function fitsOfWrite(
  method: string,
  isItem: boolean,
  isCollection: boolean,
  stated: IntentFit | undefined,
): IntentFit[] {
  if (method === 'DELETE') return [{ remove: 1, act: 0.4, update: 0.2 }];
  if (method === 'PATCH') return [{ update: 1, act: 0.6, create: 0.25, remove: 0.2 }];
  if (method === 'PUT') return [{ update: 0.9, create: 0.55, act: 0.6, remove: 0.15 }, stated ?? {}];
  if (isItem)
    return [{ create: 0.35, update: 0.6, act: 0.7, remove: 0.25 }, stated ?? { update: 0.9, create: 0.6 }];
  if (isCollection) return [{ create: 0.8, update: 0.3, act: 0.55, remove: 0.1 }, stated ?? { create: 1 }];
  return [{ create: 0.5, update: 0.45, act: 0.8, remove: 0.25 }, stated ?? { create: 0.8, act: 1 }];
}
