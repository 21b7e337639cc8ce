import { CORE_SCHEMA, loadAll, Type } from 'js-yaml';
import { StartError, yamlFault } from '../../../config/index.js';
import type { JsonObject } from '../../platform/index.js';
import { tooLarge } from './read-text.js';

const MAX_DEPTH = 256;
const MERGE_KEY = new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' });
const YAML_OPTIONS = {
  // The core schema keeps dates and `no` as text, but lacks `<<`, which documents written by hand use.
  schema: CORE_SCHEMA.extend({ implicit: [MERGE_KEY] }),
  maxDepth: MAX_DEPTH,
  maxTotalMergeKeys: 1_000_000,
};

export interface ParsedFile {
  root: unknown;
  /** Every object that has a `$ref`. */
  references: (JsonObject & { $ref: string })[];
  /** Schemas by their `$anchor`. */
  anchors: Map<string, JsonObject>;
}

/** Parses JSON or YAML into a finite tree that stays within `maxBytes` with its aliases written out. */
export function parseDocument(text: string, name: string, maxBytes: number): ParsedFile {
  const json = parseIfJson(text);
  const file: ParsedFile = { root: json ?? parseYaml(text, name), references: [], anchors: new Map() };
  // Only YAML can share a value. Remembering sizes measures an alias bomb without expanding it.
  const sizes = json === undefined ? new Map<object, number>() : undefined;

  function measure(value: unknown, depth: number): number {
    if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length + 1 : 1;
    const known = sizes?.get(value);
    if (known !== undefined) return known;
    if (depth > MAX_DEPTH) {
      throw new StartError(
        `${name}: is nested over ${MAX_DEPTH} levels deep, or an alias holds itself. Use $ref for that schema.`,
      );
    }
    let size = 1;
    if (Array.isArray(value)) {
      for (const item of value) size += measure(item, depth + 1);
    } else {
      const node = value as JsonObject;
      for (const key in node) {
        const child = node[key];
        size += key.length + measure(child, depth + 1);
        if (typeof child !== 'string') continue;
        if (key === '$ref') file.references.push(node as ParsedFile['references'][number]);
        else if (key === '$anchor') file.anchors.set(child, node);
      }
    }
    if (size > maxBytes) throw tooLarge(name, maxBytes, ' once its YAML aliases are expanded');
    sizes?.set(value, size);
    return size;
  }

  measure(file.root, 0);
  return file;
}

/** JSON is YAML too, but its own parser is many times faster, and YAML's errors name the line. */
function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function parseYaml(text: string, name: string): unknown {
  let documents: unknown[];
  try {
    documents = loadAll(text, null, YAML_OPTIONS).filter((document) => document !== null);
  } catch (error) {
    throw yamlFault(name, text, error);
  }
  if (documents.length > 1) throw new StartError(`${name}: holds several YAML documents. Keep one.`);
  return documents[0];
}
