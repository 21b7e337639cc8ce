import type { WorkMode } from '../../config/index.js';
import type { HostCatalog, Operation } from '../catalog/index.js';
import { invalidArguments, type JsonObject } from '../platform/index.js';
import { bytesOf } from './reply/detail.js';
import { fitResults, openCut } from './reply/fit-results.js';
import type { Subject } from './reply/inputs-view.js';
import { SearchCursors } from './cursor.js';
import { twinNotesOf } from './derived.js';
import { findOperations, type Found } from './find-operations.js';
import type { SearchApiArguments } from './search-api.dto.js';

export const DEFAULT_LIMIT = 5;
const MAX_LIMIT = 10;
/** For `total`, `nextCursor` and the envelope around the result. */
const FRAME_BYTES = 380;
const MAX_HINT_BYTES = 300;

/** What a search depends on, besides its arguments. */
export interface SearchScope {
  catalogs: HostCatalog[];
  inlineBytes: number;
  restricting?: readonly WorkMode[];
  dedicatedTools?: (operation: Operation) => Subject['dedicatedTools'];
}

export type SearchResult = { results: JsonObject[]; total: number; nextCursor: string | null; hint?: string };

/** The result of `search_api`. The same arguments and scope give the same bytes. */
export function answerSearch(
  { query, limit = DEFAULT_LIMIT, cursor, schemaPath }: SearchApiArguments,
  { catalogs, inlineBytes, restricting, dedicatedTools = () => [] }: SearchScope,
): SearchResult {
  if (query.trim() === '')
    throw invalidArguments('"query" is blank. Say what to do, such as "create project".');
  const found = findOperations(catalogs, query, restricting);
  const cursors = new SearchCursors(query, catalogs, found.operations);
  const offset = cursors.read(cursor);
  const subjects = found.operations.slice(offset, offset + Math.min(limit, MAX_LIMIT)).map((operation) => ({
    operation,
    bindsCompany: catalogs.some(({ host }) => host.name === operation.host && host.bindCompany),
    note: operation.docs.note ?? catalogs.map((catalog) => twinNotesOf(catalog).get(operation)).find(Boolean),
    dedicatedTools: dedicatedTools(operation),
  }));

  if (schemaPath !== undefined) {
    if (!found.isExact) {
      throw invalidArguments('"schemaPath" opens a part of one operation. Send its operationId as "query".');
    }
    const results = openCut(subjects, schemaPath, inlineBytes - FRAME_BYTES);
    return { results, total: results.length, nextCursor: null };
  }
  const hint = offset === 0 ? hintFor(found) : undefined;
  const results = fitResults(subjects, inlineBytes - FRAME_BYTES - bytesOf({ hint }), found.isExact);
  return {
    results,
    total: found.operations.length,
    nextCursor: cursors.write(offset + results.length),
    hint,
  };
}

function hintFor({ operations, outranked }: Found): string | undefined {
  if (operations.length === 0)
    return 'Nothing matches. Try other words: a verb and a thing, such as "list projects".';
  if (!outranked) return undefined;
  const why = outranked.rules.protocol
    ? 'it is not a plain REST call'
    : "the task's work mode does not allow it";
  const hint = `The best match is ${outranked.id}, but ${why}, so it is listed after those that you can call.`;
  return bytesOf(hint) <= MAX_HINT_BYTES ? hint : undefined;
}
