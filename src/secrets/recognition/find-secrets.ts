import { FieldPlace } from '../../json/index.js';
import type { Sliced } from '../../platform/index.js';
import { mayHoldSecrets } from './first-look.js';
import type { SecretHints } from './hints.js';
import { type JsonNode, JsonTree, offsetsIn, unescaped } from './json-tree.js';
import { secretPartsOf } from './known-shapes.js';
import { type Meaning, meaningOf, namesCursor } from './names.js';
import type { SchemaPlace } from './schema-marks.js';
import { meaningAmong, namesStore, parentMeaningBelow, type Siblings, siblingsIn } from './surroundings.js';
import { secretsWithin, type Span } from './token-forms.js';
import { fitsMeaning, isPlaceholder } from './values.js';

const NODES_PER_SLICE = 1000;
const MAX_PATH_KEYS = 12;
const MIN_LENGTH_TO_SEARCH = 8;
export const CONTENT_OF_A_SECRET = /^(value|data|string_?data|payload|plaintext|content)$/i;

/** `start` and `end` are offsets in the body's bytes. Plain text in their place leaves the JSON whole. */
export interface FoundSecret extends Span {
  value: string;
  /** The nearest key above it. Empty if there is none. */
  field: string;
  /** Its dotted field, without the indexes of arrays. */
  path: string;
  /** It is a number that a rule names, so text in its place needs quotes. */
  isNumber?: true;
}

/** A node, and all that its ancestors say of it. */
interface Visit {
  node: JsonNode;
  /** The nearest visit that has a key, which is this one's own unless it is an item. */
  keyed?: { key: string; above: Visit['keyed'] };
  schema?: SchemaPlace;
  ruled?: FieldPlace;
  parent: Meaning;
  siblings?: Siblings;
  /** It is an item of an array. */
  isItem?: boolean;
  /** It is a field of an object that holds secrets by their names. */
  isInStore?: boolean;
  isInSecretResource: boolean;
  /** Every string from here down is a secret, by the word of a rule or of the document. */
  allSecretBy?: 'rule' | 'document';
}

/**
 * The secrets in a JSON body in UTF-8, in order and without overlap. `ruleFields` are those of the rules' `secret`.
 * A body that plainly has none costs one quick pass over its bytes.
 */
export function* findSecrets(
  body: Buffer,
  hints: SecretHints,
  ruleFields: readonly string[] = [],
): Sliced<FoundSecret[]> {
  if (ruleFields.length === 0 && !mayHoldSecrets(body, hints)) return [];
  return yield* new Search(body, hints).run(ruleFields);
}

/** Looks at every value of one body. */
export class Search {
  private readonly found: FoundSecret[] = [];
  private readonly secretParts = new Set<JsonNode>();
  private readonly tree: JsonTree;

  constructor(
    private readonly body: Buffer,
    private readonly hints: SecretHints,
  ) {
    this.tree = new JsonTree(body);
  }

  *run(ruleFields: readonly string[]): Sliced<FoundSecret[]> {
    yield* this.tree.read();
    const { schema, resource: parent, isSecretResource: isInSecretResource } = this.hints;
    const ruled = ruleFields.length > 0 ? FieldPlace.root(ruleFields, { anyKey: true }) : undefined;
    const pending = this.tree.roots
      .map((node): Visit => ({ node, schema, ruled, parent, isInSecretResource }))
      .reverse();
    for (let count = 1, visit; (visit = pending.pop()); count++) {
      if (count % NODES_PER_SLICE === 0) yield;
      if (visit.ruled?.fields.length) visit.allSecretBy = 'rule';
      else if (this.secretParts.has(visit.node)) visit.allSecretBy ??= 'document';
      if (visit.node.kind === 'string') this.lookAtString(visit);
      else if (visit.node.kind === 'literal') this.lookAtLiteral(visit);
      else for (const below of this.below(visit).reverse()) pending.push(below);
    }
    return this.found;
  }

  private below(visit: Visit): Visit[] {
    const { node, keyed, schema, ruled } = visit;
    if (node.kind === 'array') {
      const items =
        ruled || visit.allSecretBy === 'rule'
          ? node.children
          : node.children.filter(({ kind }) => kind !== 'literal');
      return items.map((item, at) => ({ ...visit, node: item, isItem: true, ruled: ruled?.item(at) }));
    }
    for (const part of secretPartsOf(node, this.tree, this.hints)) this.secretParts.add(part);
    const siblings = siblingsIn(node, this.tree);
    const isInSecretResource = visit.isInSecretResource || siblings.isSecretResource;
    const parent = keyed ? parentMeaningBelow(keyed.key, visit.parent) : visit.parent;
    const holdsItsData = isInSecretResource && (siblings.isResource || keyed?.key === 'data');
    const isInStore = keyed !== undefined && namesStore(keyed.key) && !visit.isItem && !siblings.isResource;
    return node.children.map((child) => {
      const { key = '', kind } = child;
      const isContent =
        CONTENT_OF_A_SECRET.test(key) &&
        (kind === 'string' ? isInSecretResource : kind === 'object' && holdsItsData);
      const place = schema?.field(key);
      const isMarked = kind === 'object' && place?.isMarked;
      return {
        node: child,
        keyed: { key, above: keyed },
        schema: place,
        ruled: ruled?.key(key),
        parent,
        siblings,
        isInStore,
        isInSecretResource,
        allSecretBy: visit.allSecretBy ?? (isContent || isMarked ? 'document' : undefined),
      };
    });
  }

  private lookAtLiteral(visit: Visit): void {
    if (visit.allSecretBy === 'rule' && /^-?\d/.test(this.tree.textOf(visit.node)))
      this.add(visit, visit.node).isNumber = true;
  }

  private lookAtString(visit: Visit): void {
    const { node } = visit;
    const text = this.tree.textOf(node);
    if (isPlaceholder(text)) return;
    if (visit.allSecretBy || fitsMeaning(this.meaningOf(visit), text) || repeatsItsResource(visit, text)) {
      this.add(visit, node);
    } else if (text.length >= MIN_LENGTH_TO_SEARCH && !namesCursor(visit.keyed?.key ?? '')) {
      // As Latin-1, each byte is one character, so offsets stay those of the bytes.
      const written = this.body.toString('latin1', node.start, node.end);
      const offsetOf = offsetsIn(written);
      for (const { start, end } of secretsWithin(unescaped(written)))
        this.add(visit, { start: node.start + offsetOf(start), end: node.start + offsetOf(end) });
    }
  }

  private meaningOf({ keyed, schema, parent, siblings, isInStore }: Visit): Meaning {
    // A response that is one string has only its operation's name.
    if (!keyed || !siblings)
      return schema?.isMarked ? 'secret' : parent === 'secret' || parent === 'token' ? 'likely' : undefined;
    const own = schema ? schema.meaningAs(keyed.key) : meaningOf(keyed.key);
    return meaningAmong(keyed.key, own ?? (isInStore ? 'token' : undefined), parent, siblings);
  }

  private add({ keyed }: Visit, { start, end }: Span): FoundSecret {
    const keys: string[] = [];
    for (let at = keyed; at && keys.length < MAX_PATH_KEYS; at = at.above) keys.unshift(at.key);
    const secret = {
      start,
      end,
      value: this.tree.textAt(start, end),
      field: keyed?.key ?? '',
      path: keys.join('.'),
    };
    this.found.push(secret);
    return secret;
  }
}

/** kubectl and other tools keep a copy of the whole Secret, as JSON, in an annotation. */
function repeatsItsResource({ isInSecretResource, keyed }: Visit, text: string): boolean {
  return isInSecretResource && keyed?.above?.key === 'annotations' && text.startsWith('{');
}
