import type { JsonNode, JsonTree } from './json-tree.js';
import { type Meaning, meaningOf, meansSecret } from './names.js';
import { CONTENTS } from './vocabulary.js';

/** What the other fields of an object say of one of them. */
export interface Siblings {
  /** What its `value` is, as in `{"name": "DB_PASSWORD", "value": …}` or `{"type": "secret", "value": …}`. */
  ofValue: Meaning;
  /** It has `"kind": "Secret"`, or is a list of those. */
  isSecretResource: boolean;
  /** It is a thing with a name, and no mere wrapper of its `data`. */
  isResource: boolean;
  isPage: boolean;
  isAddress: boolean;
}

const NAMING = /^(name|key|label|title|variable|(parameter|option|header|setting)_?(key|name))$/i;
const TYPING = /^((value_?|field_?)?type|purpose)$/i;
const SECRET_TYPE = /^(secret(_text)?|sensitive|password|encrypted|SecureString|CONCEALED)$/i;
const FLAGGING = /^(is_?)?(secret|sensitive|secured?|masked)$/i;
const VALUE = /^(parameter|option|header|setting)?_?value$/i;

/** With `secret` and `password`, one of these is in every type or flag that says that a `value` is a secret. */
export const TELLING_WORDS: readonly string[] = ['sensitive', 'secure', 'masked', 'encrypted', 'concealed'];

const WRAPPERS =
  /^(data|results?|items?|records?|entries|values?|attributes|properties|spec|response|body|payload)$/i;
const STORE = /^(passwords|secrets)$/i;
const PAGING =
  /^(paging|pagination|page|page_?info|cursors?|next|prev|previous|continuation|(top_)?logprobs)$/i;

export function tellsOfValue(text: string): boolean {
  return FLAGGING.test(text) || SECRET_TYPE.test(text);
}

export function siblingsIn({ children }: JsonNode, tree: JsonTree): Siblings {
  const siblings: Siblings = {
    ofValue: undefined,
    isSecretResource: false,
    isResource: false,
    isPage: false,
    isAddress: false,
  };
  const hasValue = children.some(({ key }) => VALUE.test(key ?? ''));
  for (const child of children) {
    const { key = '', kind } = child;
    if (key === 'kind') siblings.isSecretResource = /^Secret(List)?$/.test(tree.textOf(child));
    siblings.isResource ||= /^(metadata|name|id|kind)$/i.test(key);
    siblings.isPage ||= /^(has_?(more|next)(_?pages?)?|(is_?)?truncated)$/i.test(key);
    siblings.isAddress ||= /^(city|district|country|street)$/i.test(key);
    if (!hasValue || siblings.ofValue === 'secret' || kind === 'object' || kind === 'array') continue;
    if (NAMING.test(key)) {
      const meaning = meaningOf(tree.textOf(child));
      if (meansSecret(meaning)) siblings.ofValue = meaning;
    } else if (
      TYPING.test(key)
        ? SECRET_TYPE.test(tree.textOf(child))
        : FLAGGING.test(key) && tree.textOf(child) === 'true'
    ) {
      siblings.ofValue = 'secret';
    }
  }
  return siblings;
}

/** The meaning that the fields below `key` have as their parent's. A wrapper passes on that of its own parent. */
export function parentMeaningBelow(key: string, inherited: Meaning): Meaning {
  if (WRAPPERS.test(key)) return inherited;
  return PAGING.test(key) ? 'attribute' : meaningOf(key) === 'attribute' ? undefined : meaningOf(key);
}

/** Whether an object under this key has a secret in each field, as `{"passwords": {"admin": …}}` has. */
export function namesStore(key: string): boolean {
  return STORE.test(key);
}

/** What a string is, given what its own name means and what stands around it. */
export function meaningAmong(name: string, own: Meaning, parent: Meaning, siblings: Siblings): Meaning {
  // Below `secrets`, a name in capitals is that of a variable.
  if (parent === 'secret' && /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$/.test(name)) return 'secret';
  if (parent === 'secret' && /(^|_)pw$/i.test(name)) return 'secret';
  if (own === 'attribute') return own;
  if (/^tokens?$/i.test(name) && (parent === 'attribute' || siblings.isPage)) return 'attribute';
  // In India a PIN is a postal code.
  if (own === 'pin' && siblings.isAddress) return undefined;
  if (own === 'secret' || own === 'token' || own === 'pin') return own;
  if (siblings.ofValue && VALUE.test(name)) return siblings.ofValue;
  if (parent === undefined || parent === 'attribute' || parent === 'pin') return own;
  if (CONTENTS.has(name.toLowerCase())) return parent === 'secret' || parent === 'token' ? parent : 'likely';
  if (own === 'key') return /^key(?!s)/i.test(name) ? 'likely' : own;
  // Gitea calls a new token `sha1`.
  return parent === 'secret' || parent === 'token' ? 'likely' : own;
}
