// How often search finds the right operation for the queries that it was tuned on, beside stemmed BM25. Nothing here is timed.
import { type Scores, scoresOf } from '../../src/search/index.js';
import { bm25 } from '../search/bm25.js';
import { FAMILIAR, publicSet, type QuerySet, trialsOf, withPaperclipAdapter } from '../search/corpus.js';
import { load } from '../catalog/support.js';
import type { Figure } from './figure.js';
import { githubDocument } from './github-document.js';

const HITS = { hitAt1: 'hit@1', hitAt5: 'hit@5' };
const RECALL = { recallAt5: 'recall@5' };

const SETS: [string, QuerySet[], Partial<Record<keyof Scores, string>>][] = [
  ['gitea, docker and box', ['gitea', 'docker', 'box'].map(publicSet), HITS],
  ['TMDB', [publicSet('tmdb')], RECALL],
  ['Spotify', [publicSet('spotify')], RECALL],
  ['Kubernetes', [publicSet('kubernetes-core-v1')], RECALL],
  ['Asana, Discord, OpenAI, Stripe and Twilio', FAMILIAR, HITS],
  [
    'GitHub',
    [{ queries: 'test/search/queries/familiar/corpus/github.jsonl', load: () => load(githubDocument()) }],
    HITS,
  ],
  ['Paperclip, keywords', [withPaperclipAdapter(publicSet('paperclip').queries)], HITS],
  ['Paperclip, plain words', [withPaperclipAdapter('test/paperclip/queries.jsonl')], HITS],
];

export default async function rankingBench(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [title, sets, measures] of SETS) {
    const ours = scoresOf(await trialsOf(sets));
    const baseline = scoresOf(await trialsOf(sets, ({ operations }) => bm25(operations)));
    for (const [key, measure] of Object.entries(measures) as [keyof Scores, string][]) {
      const name = `${title} (${ours.queries} queries), ${measure}`;
      figures.push({ name, value: ours[key], unit: `against ${baseline[key].toFixed(3)} for BM25` });
    }
  }
  return figures;
}
