import { realpath, stat } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { StartError } from '../../../config/index.js';
import type { FetchText } from './fetch-text.js';
import { parseDocument, type ParsedFile, type Reference, resolveId } from './parse-document.js';
import { type DocumentLimits, isUrl, readText, tooLarge } from './read-text.js';
import { percentDecoded, ROOT_FILE, splitReference, valueAt } from './references.js';

const SHARED_FOLDER = /^(common|shared|components|schemas|models|definitions)$/i;
const NEVER_FETCHED = 'is a URL, which is never fetched';
const MAX_FETCHED_FILES = 2000;

export interface FileAccess {
  limits: DocumentLimits;
  fetchText: FetchText;
  /** A further folder that files may refer to. */
  documentRoot?: string;
}

/** The files of one document. They share its size limit. */
export class FileSet {
  readonly parsed = new Map<string, ParsedFile>();
  readonly refusals = new Map<string, string>();
  private readonly places = new Map<string, string>();

  /** `main` is the path or URL that relative references start from. Without it none is followed. */
  constructor(
    private readonly access: FileAccess,
    private readonly main: string | undefined,
    private size: number,
  ) {
    if (main !== undefined) this.places.set(ROOT_FILE, isUrl(main) ? main : resolve(main));
  }

  /** Loads what `root` refers to, and rewrites each reference to start with the key of its file. */
  async gather(root: ParsedFile): Promise<void> {
    this.register(ROOT_FILE, root);
    for (const [key, { references, scopes }] of this.parsed) {
      for (const node of references) {
        if (key === ROOT_FILE && node.$ref.startsWith('#') && !scopes.has(node)) continue;
        const [file, fragment] = splitReference(node.$ref);
        const target =
          this.schemaKeyOf(node, scopes.get(node)) ?? (file === '' ? key : this.fileKeyOf(file, key));
        if (target === undefined) this.refusals.set(file, NEVER_FETCHED);
        else node.$ref = `${target}#${fragment}`;
        if (target !== undefined && !this.parsed.has(target) && !this.refusals.has(target))
          await this.add(target);
      }
    }
  }

  /** A schema with an `$id` is like a file of its own, with that id as its key. */
  private register(key: string, file: ParsedFile): void {
    this.parsed.set(key, file);
    for (const [id, root] of file.ids) {
      const schema = { ...file, root, references: [], ids: new Map(), warnings: [] };
      if (!this.parsed.has(id)) this.parsed.set(id, schema);
    }
  }

  /** Generators also write `#/components/…` inside a schema with an `$id`, and then mean the file. */
  private schemaKeyOf({ $ref }: Reference, scope: string | undefined): string | undefined {
    const [file, fragment] = splitReference($ref);
    const id = file === '' ? scope : resolveId(file, scope);
    const schema = id === undefined ? undefined : this.parsed.get(id);
    return schema && valueAt(schema, fragment) !== undefined ? id : undefined;
  }

  private fileKeyOf(file: string, fromKey: string): string | undefined {
    const from = this.places.get(fromKey);
    if (from === undefined || /^([a-z][a-z\d+.-]*:|\/\/)/i.test(file)) return undefined;
    if (isUrl(from) && !URL.canParse(file, from)) return undefined;
    const place = isUrl(from) ? new URL(file, from).href : resolve(dirname(from), percentDecoded(file));
    if (isUrl(from) && new URL(place).origin !== new URL(this.main!).origin) return undefined;
    return place === this.places.get(ROOT_FILE) ? ROOT_FILE : place;
  }

  private async add(place: string): Promise<void> {
    const { documentBytes } = this.access.limits;
    let text: string;
    if (isUrl(place)) {
      if (this.places.size + this.refusals.size > MAX_FETCHED_FILES) {
        throw new StartError(
          `${this.main}: refers to over ${MAX_FETCHED_FILES} files. Bundle them into one.`,
        );
      }
      try {
        const fetched = await this.access.fetchText(place);
        this.places.set(place, fetched.url);
        text = fetched.text;
      } catch (error) {
        return this.refuse(place, error);
      }
    } else {
      const refusal = await refusalOf(place, this.main!, this.access.documentRoot);
      if (refusal) return void this.refusals.set(place, refusal);
      this.places.set(place, place);
      text = await readText(place, this.access.limits);
    }
    if ((this.size += text.length) > documentBytes)
      throw tooLarge(this.main!, documentBytes, ' with its files');
    try {
      this.register(place, parseDocument(text, place, documentBytes));
    } catch (error) {
      this.refuse(place, error);
    }
  }

  private refuse(place: string, error: unknown): void {
    if (!(error instanceof StartError)) throw error;
    this.refusals.set(place, `cannot be used: ${error.message.replace(/\.$/, '')}`);
  }
}

/** A document's tree is its own folder, and those beside it that by custom hold what documents share. */
async function refusalOf(path: string, mainPath: string, documentRoot?: string): Promise<string | undefined> {
  try {
    const real = await realpath(path);
    const stepsFrom = async (folder: string): Promise<string[]> => {
      const way = relative(await realpath(folder).catch(() => folder), real);
      return isAbsolute(way) ? ['..'] : way.split(sep);
    };
    const [first, second = ''] = await stepsFrom(dirname(mainPath));
    const isInTree = first !== '..' || SHARED_FOLDER.test(second);
    if (!isInTree && (documentRoot === undefined || (await stepsFrom(documentRoot))[0] === '..')) {
      return "is outside the document's folder tree. Set documentRoot to a folder that holds it";
    }
    return /\.(json|ya?ml)$/i.test(path) && (await stat(path)).isFile()
      ? undefined
      : 'is not a .json, .yaml or .yml file';
  } catch (error) {
    return `names a file that cannot be read (${(error as NodeJS.ErrnoException).code})`;
  }
}
