import { readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import { type HostCatalog } from '../../src/catalog/index.js';
import { readQuerySet, runTrials, type Trial } from '../../src/search/index.js';
import { PaperclipDescription } from '../../src/paperclip/index.js';
import { DATA } from '../dispatch/planning.js';
import { load, ranking } from '../catalog/support.js';

/** The real documents, by name without extension. */
export const DOCUMENTS = new Map(
  readdirSync(join(DATA, 'openapi')).map((file) => [parse(file).name, join(DATA, 'openapi', file)]),
);

export interface QuerySet {
  load: () => Promise<HostCatalog>;
  queries: string;
}

const setOf = (name: string, queries: string, settings?: object): QuerySet => ({
  load: () => load(DOCUMENTS.get(name), settings),
  queries,
});

export const publicSet = (name: string) => setOf(name, join(DATA, 'queries', `${name}.jsonl`));

/** Model-labelled, and held out from the tuning of the weights. */
export const heldOutSet = (name: string) => setOf(name, `test/search/queries/familiar/second/${name}.jsonl`);
export const HELD_OUT = ['asana', 'discord', 'openai', 'stripe', 'twilio'];

export const withPaperclipAdapter = (queries: string) =>
  setOf('paperclip', queries, { adapter: new PaperclipDescription() });

type Ranker = (catalog: HostCatalog) => (query: string) => string[];

export async function trialsOf(
  sets: QuerySet[],
  ranker: Ranker = (catalog) => (query) => ranking(catalog, query),
): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const set of sets)
    trials.push(...runTrials(await readQuerySet(set.queries), ranker(await set.load())));
  return trials;
}
