import { realpath, stat } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { type DocumentSource, StartError } from '../../../config/index.js';
import { isJsonObject, type JsonObject } from '../../platform/index.js';
import { parseDocument, type ParsedFile } from './parse-document.js';
import { displayName, type DocumentLimits, isUrl, readText, tooLarge } from './read-text.js';
import { percentDecoded, References, ROOT_FILE, splitReference } from './references.js';

export interface ApiDocument {
  root: JsonObject;
  isSwagger: boolean;
  references: References;
  /** Where it was fetched from; relative server addresses start there. */
  url?: string;
}

const SHARED_FOLDER = /^(common|shared|components|schemas|models|definitions)$/i;
const NEVER_FETCHED = 'is a URL, which is never fetched';

/** Reads a Swagger 2.0 or OpenAPI 3 document with the files that it refers to. Throws a `StartError`. */
export async function loadDocument(source: DocumentSource, limits: DocumentLimits): Promise<ApiDocument> {
  const name = typeof source === 'string' ? displayName(source) : 'the supplied document';
  const text = typeof source === 'string' ? await readText(source, limits) : await supplied(source, name);
  if (text.length > limits.documentBytes) throw tooLarge(name, limits.documentBytes);
  const main = parseDocument(text, name, limits.documentBytes);
  const root = checkVersion(main.root, name);

  const url = typeof source === 'string' && isUrl(source) ? source : undefined;
  const files = new FileSet(limits, text.length);
  await files.gather(main, typeof source === 'string' && !url ? source : undefined);
  const references = new References(files.parsed, files.refusals);
  return { root, isSwagger: root.openapi === undefined, references, url };
}

async function supplied(source: () => object | Promise<object>, name: string): Promise<string> {
  try {
    return JSON.stringify(await source()) ?? '';
  } catch (error) {
    if (error instanceof StartError) throw error;
    const [reason] = String((error as Error | undefined)?.message).split('\n');
    throw new StartError(`${name} cannot be had: ${reason}`, { cause: error });
  }
}

function checkVersion(root: unknown, name: string): JsonObject {
  const supported = 'Give a Swagger 2.0 or OpenAPI 3.0, 3.1 or 3.2 document, as JSON or YAML.';
  if (root === undefined) throw new StartError(`${name}: is empty. ${supported}`);
  const version = isJsonObject(root) ? (root.openapi ?? root.swagger) : undefined;
  if (!isJsonObject(root) || (typeof version !== 'string' && typeof version !== 'number')) {
    throw new StartError(`${name}: has no "openapi" or "swagger" version at its top level. ${supported}`);
  }
  if (!(root.openapi === undefined ? /^2(\.|$)/ : /^3(\.|$)/).test(String(version).trim())) {
    throw new StartError(`${name}: has version ${JSON.stringify(version).slice(0, 20)}. ${supported}`);
  }
  if (!isJsonObject(root.paths ?? {})) {
    throw new StartError(`${name}: "paths" is not a mapping. Map each path to its operations.`);
  }
  return root;
}

/** The files of one document. They share its size limit. */
class FileSet {
  readonly parsed = new Map<string, ParsedFile>();
  readonly refusals = new Map<string, string>();

  constructor(
    private readonly limits: DocumentLimits,
    private size: number,
  ) {}

  /** Loads what `main` refers to, and rewrites each reference to start with the key of its file. */
  async gather(main: ParsedFile, mainPath: string | undefined): Promise<void> {
    this.parsed.set(ROOT_FILE, main);
    for (const [key, { references }] of this.parsed) {
      for (const node of references) {
        if (key === ROOT_FILE && node.$ref.startsWith('#')) continue;
        const [file, fragment] = splitReference(node.$ref);
        if (mainPath === undefined || /^([a-z][a-z\d+.-]*:|\/\/)/i.test(file)) {
          this.refusals.set(file, NEVER_FETCHED);
          continue;
        }
        const from = key || resolve(mainPath);
        const path = file === '' ? from : resolve(dirname(from), percentDecoded(file));
        const targetKey = path === resolve(mainPath) ? ROOT_FILE : path;
        node.$ref = `${targetKey}#${fragment}`;
        if (!this.parsed.has(targetKey) && !this.refusals.has(targetKey)) await this.add(path, mainPath);
      }
    }
  }

  private async add(path: string, mainPath: string): Promise<void> {
    const refusal = await refusalOf(path, mainPath);
    if (refusal) return void this.refusals.set(path, refusal);
    const { documentBytes } = this.limits;
    const text = await readText(path, this.limits);
    if ((this.size += text.length) > documentBytes)
      throw tooLarge(mainPath, documentBytes, ' with its files');
    try {
      this.parsed.set(path, parseDocument(text, path, documentBytes));
    } catch (error) {
      this.refusals.set(path, `cannot be used: ${(error as StartError).message.replace(/\.$/, '')}`);
    }
  }
}

/** A document's tree is its own folder, and those beside it that by custom hold what documents share. */
async function refusalOf(path: string, mainPath: string): Promise<string | undefined> {
  try {
    const fromFolder = relative(await realpath(dirname(mainPath)), await realpath(path));
    const [first, second = ''] = fromFolder.split(sep);
    const isInside = !isAbsolute(fromFolder) && (first !== '..' || SHARED_FOLDER.test(second));
    if (!isInside) return "is outside the document's folder tree";
    return /\.(json|ya?ml)$/i.test(path) && (await stat(path)).isFile()
      ? undefined
      : 'is not a .json, .yaml or .yml file';
  } catch (error) {
    return `names a file that cannot be read (${(error as NodeJS.ErrnoException).code})`;
  }
}
