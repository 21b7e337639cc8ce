import { setOfWords } from '../../platform/index.js';
import { type Described, type Phrases, phrasesOf, formIn } from './phrases.js';
import {
  ALSO_DESTROYED,
  CHANGING,
  DESTROYING,
  DESTROYING_IF_FIRST,
  DESTROYING_WITH,
  DESTRUCTIONS,
  NAMED_AFTER,
  READING,
  STARTING,
} from './verbs.js';

export const READ_METHODS: ReadonlySet<string> = new Set(['GET', 'HEAD', 'OPTIONS', 'QUERY']);

/** Words that are written as one, such as `bulkdelete` and `removenodes`, but not `deleted` or `undelete`. */
const RUN_TOGETHER =
  /^(delete|remove|destroy|purge|revoke|terminate)(?!d(?!omain|evice|ata|oc)|[rs]s?$)|(?<!un|auto|on|can)(delete|remove|destroy|purge|revoke)$|^factoryreset$/;
const TWO_WORDS = /^(shuts? down|tears? down|powers? (off|down)|(log|sign)s? (out|off)|factory reset)$/;
const PARTED = /^(shuts? .*down|(log|sign)s? .*out|powers? .*off|moves? .*to (the )?(trash|recycle))\b/;
const ADVERB = /ly$|^(bulk|batch|force|hard|soft|mass|multi|async|admin|deprecated|beta|to)$/;
const BEFORE_A_CHOICE = /^(or|and|adds?|creates?|modif(y|ies))$/;
const BEFORE_A_SEQUEL = /^(and|then)$/;
/** As in "Archive a project, deleting its files" and "Resets the board. This permanently deletes all cards." */
const CONSEQUENCE =
  /(, (\w+ly )?(delet|destroy|purg|revok|wip|eras)ing|[.;] (this|it)( also| will| \w+ly)* (delete|destroy|purge|revoke|wipe|erase)s?)\b/i;
const PARTICLES = setOfWords('down off out reset');
const PREPOSITIONS = setOfWords('on in for from to at by with within using');
const MAX_WORDS_AFTER_STARTING = 3;

/** `other` is a verb that does not destroy. */
type Saying = 'destroys' | 'reads' | 'other' | undefined;

interface Setting {
  isProse?: boolean;
  /** Whether the method is one that reads. */
  isRead: boolean;
  /** Whether nothing else says what the operation does, so that "delete policy" is read as a command. */
  isCommand?: boolean;
  /** The words before the phrase, which may name the thing that its verb acts on. */
  before?: string[];
}

/** Whether an operation is a DELETE, or its path, id or summary says that it deletes, revokes or shuts down something. */
export function seemsDestructive(operation: Described): boolean {
  const { method } = operation;
  if (method === 'DELETE' || method === 'PURGE') return true;
  if (method === 'HEAD' || method === 'OPTIONS') return false;
  const phrases = phrasesOf(operation);
  const isRead = READ_METHODS.has(method);
  const title = sayingOf(phrases.title, { isProse: true, isCommand: true, isRead });
  const setting = { isRead, isCommand: method === 'POST' && title === undefined };
  const name = sayingOf(phrases.name, setting);
  const path = sayingOfPath(phrases, setting);
  const sayings = [title, name, path];
  const votes = (saying: Saying): number => sayings.filter((one) => one === saying).length;
  // "Get the status of a purge" overrules a path that ends in "purge". Generators begin the id of any GET with "get".
  if (isRead) {
    // "Returns the removed thing" tells of the answer, and not of what is done.
    if (name === 'destroys' && /^returns?$/.test(phrases.title[0] ?? '') && !phrases.name.some(isReading))
      return true;
    return (path === 'destroys' && title !== 'reads') || votes('destroys') > votes('reads');
  }
  if ([phrases.title, phrases.name, phrases.path.at(-1) ?? []].some(readsAndDestroys)) return true;
  if (title !== 'reads' && CONSEQUENCE.test(operation.summary)) return true;
  if (votes('destroys') > 0)
    return votes('destroys') > votes('reads') || (path !== 'reads' && votes('destroys') === votes('reads'));
  return offersDestruction(phrases.title) || offersDestruction(phrases.name);
}

/** The last part that has a verb decides, so `/purge/{id}/cancel` does not destroy. */
function sayingOfPath({ path, title }: Phrases, setting: Setting): Saying {
  const last = sayingOf(path.at(-1) ?? [], { ...setting, before: path.at(-2) });
  if (last || setting.isRead || NAMED_AFTER.has(path.at(-1)?.[0] ?? '')) return last;
  if (title.some((word) => formIn(CHANGING, word))) return undefined;
  return path.some((words) => DESTROYING.has(words[0]!) && !NAMED_AFTER.has(words[1] ?? ''))
    ? 'destroys'
    : undefined;
}

/** What the first verb of a phrase says. In a name, a word that ends in "s" is a noun: `lists_delete`. */
function sayingOf(words: string[], { isProse = false, isCommand, isRead, before = [] }: Setting): Saying {
  const among = (verbs: ReadonlySet<string>, word: string): boolean =>
    isProse ? formIn(verbs, word) !== undefined : verbs.has(word);
  const first = words.findIndex((word) => !ADVERB.test(word));
  if (isProse && PARTED.test(words.slice(first).join(' '))) return 'destroys';
  let startedAt: number | undefined;
  for (const [at, word] of words.entries()) {
    if (startedAt !== undefined && at - startedAt > MAX_WORDS_AFTER_STARTING) break;
    if (isRead && isProse && at > first + 1) break;
    const next = words[at + 1] ?? '';
    if (isCommand && at === first && among(DESTROYING, word) && ALSO_DESTROYED.has(next)) return 'destroys';
    if (PARTICLES.has(next) && TWO_WORDS.test(`${word} ${next}`)) {
      if (!NAMED_AFTER.has(words[at + 2] ?? '')) return 'destroys';
    } else if (!NAMED_AFTER.has(next)) {
      if (among(DESTROYING, word) || RUN_TOGETHER.test(word)) return 'destroys';
      if (!isRead && DESTRUCTIONS.has(word)) return 'destroys';
      // A GET of `/trash` lists it. In a name the verb may follow its thing, as in `ContainerKill`.
      const mayBeVerb = startedAt === undefined && (isProse ? at === first : !isRead);
      if (mayBeVerb && among(DESTROYING_IF_FIRST, word)) return 'destroys';
      if (mayBeVerb && destroysItsThing(word, [...before, ...words.slice(0, at)], words.slice(at + 1)))
        return 'destroys';
    }
    if (among(READING, word)) return 'reads';
    if (among(CHANGING, word)) return 'other';
    if (among(STARTING, word)) startedAt ??= at;
  }
  return startedAt === undefined ? undefined : 'other';
}

function destroysItsThing(word: string, before: string[], after: string[]): boolean {
  const destroyed = DESTROYING_WITH.get(formIn(DESTROYING_WITH, word) ?? '');
  if (!destroyed) return false;
  const end = after.findIndex((one) => PREPOSITIONS.has(one));
  const object = end === -1 ? after : after.slice(0, end);
  return (object.length > 0 ? object : before.slice(-2)).some((thing) => formIn(destroyed, thing));
}

function isReading(word: string): boolean {
  return formIn(READING, word) !== undefined;
}

/** As in "Find and delete a document". With a verb that changes among them, the words describe a resource. */
function readsAndDestroys(words: string[]): boolean {
  if (!isReading(words[0] ?? '') || words.some((word) => formIn(CHANGING, word))) return false;
  return destroysAfter(BEFORE_A_SEQUEL, words);
}

/** As in "Add or remove members". With a verb that reads among them, the words describe a resource. */
function offersDestruction(words: string[]): boolean {
  if (words.some((word) => isReading(word) && word !== 'list')) return false;
  return destroysAfter(BEFORE_A_CHOICE, words);
}

function destroysAfter(joining: RegExp, words: string[]): boolean {
  return words.some(
    (word, at) =>
      joining.test(words[at - 1] ?? '') && formIn(DESTROYING, word) && !NAMED_AFTER.has(words[at + 1] ?? ''),
  );
}
