import Big from 'big.js';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Kind } from './cases.js';
import { type Attempt, titleOf } from './journal.js';
import { dollars, type Ledger } from './ledger.js';
import type { Records } from './records.js';

const SECTIONS: [Kind, string, string][] = [
  ['capability', 'Capability cases', 'The agent finds and calls the operations itself.'],
  ['contract', 'Single-operation contracts', 'The agent is shown one operation and must call it once.'],
  ['paired', 'Common tasks', 'Each has dedicated tools, and is tried with the API tools on and off.'],
];
const STYLE = `:root { color-scheme: light dark }
  body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
  h2 { margin: 2.5rem 0 0 } h2 + p { margin-top: 0 } section { overflow-x: auto }
  table { border-collapse: collapse; width: 100%; margin-bottom: 1rem; font-variant-numeric: tabular-nums }
  td, th { text-align: left; padding: .3rem .6rem; border-bottom: 1px solid #8886 }
  :is(td, th):nth-child(n + 4) { text-align: right } :is(td, th):nth-child(-n + 2) { width: 17% }
  summary { cursor: pointer } details > :not(summary) { margin-left: 1.2rem }
  pre { white-space: pre-wrap; overflow-wrap: anywhere; max-height: 24rem; overflow-y: auto; font-size: 13px }
  .passed { color: #1f8a45 } .failed { color: #d9362b }`;
const HEADINGS = [
  'Case',
  'Model',
  'API tools',
  'Passed',
  'Not judged',
  'Mean tool calls',
  'Mean tokens',
  'Cost',
];

/** Writes both forms from the whole journal. */
export function writeReports({ directory, journal, ledger }: Records): void {
  const attempts = journal.attempts();
  const paths = reportPaths(directory);
  writeFileSync(paths.private, page(attempts, ledger, true), { mode: 0o600 });
  writeFileSync(paths.public, page(attempts, ledger, false));
}

export function reportPaths(directory: string): { private: string; public: string } {
  return { private: join(directory, 'report.private.html'), public: join(directory, 'report.public.html') };
}

function page(attempts: Attempt[], ledger: Ledger, isPrivate: boolean): string {
  const sections = SECTIONS.map(([kind, title, about]) => {
    const own = attempts.filter((attempt) => attempt.kind === kind);
    const content =
      own.length > 0
        ? table(own, ledger) + (isPrivate ? own.map(details).join('') : '')
        : '<p>No attempts.</p>';
    return `<section id="${kind}"><h2>${title}</h2><p>${about}</p>${content}</section>`;
  });
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Hatchway evaluation</title><style>${STYLE}</style>
<h1>Hatchway evaluation</h1>
<p>Attempts are judged by what the tracker stored, and every attempt in the journal is counted. One that ended in a
provider error, at the spending cap or by an interruption is not judged, and counts only towards the cost.</p>
<p><b>${isPrivate ? 'This form shows stored state: keep it private.' : 'This form withholds stored state.'}</b></p>
${sections.join('\n')}</html>\n`;
}

/** Names and counts only, because this is all that the public form has. */
function table(attempts: Attempt[], ledger: Ledger): string {
  const groups = new Map<string, Attempt[]>();
  for (const attempt of attempts) {
    const key = JSON.stringify([attempt.case, attempt.model, attempt.apiTools ? 'on' : 'off']);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(attempt);
  }
  const rows = [...groups.keys()]
    .sort()
    .map((key) => row('td', [...JSON.parse(key), ...figures(groups.get(key)!, ledger)]));
  return `<table>${row('th', HEADINGS)}${rows.join('')}</table>`;
}

function figures(attempts: Attempt[], ledger: Ledger): unknown[] {
  const judged = attempts.filter(({ verdict }) => verdict === 'passed' || verdict === 'failed');
  const mean = (of: (attempt: Attempt) => number, digits: number): string =>
    judged.length > 0
      ? (judged.reduce((sum, attempt) => sum + of(attempt), 0) / judged.length).toFixed(digits)
      : '–';
  return [
    `${judged.filter(({ verdict }) => verdict === 'passed').length} of ${judged.length}`,
    attempts.length - judged.length,
    mean(({ calls }) => calls.length, 1),
    mean(({ tokens }) => tokens, 0),
    dollars(attempts.reduce((sum, { id }) => sum.plus(ledger.spentOn(id)), Big(0))),
  ];
}

function details(attempt: Attempt): string {
  const { id, at, verdict, faults, ending = 'finished', calls, changes = [], state = {} } = attempt;
  const called = calls.map(({ tool, operation, error }) =>
    [tool, operation, error && `(${error})`].filter(Boolean).join(' '),
  );
  const changed = changes.map(({ table, kind, fields }) => `${kind} in ${table} ${JSON.stringify(fields)}`);
  const stored = Object.entries<object[]>(state).flatMap(([name, rows]) =>
    rows.map((one) => `${name} ${JSON.stringify(one)}`),
  );
  const outcome = ending === 'finished' ? verdict : `${verdict} at the ${ending}`;
  return `<details><summary><b class="${verdict}">${outcome}</b> ${escape(titleOf(attempt))}</summary>
<p>Started ${at}. Trace: <code>traces/${id}.jsonl</code></p>
${block('Faults', faults)}${block('Tool calls', called)}${block('Changes', changed)}${block('Stored state', stored, '')}</details>`;
}

function block(title: string, lines: string[], open = ' open'): string {
  if (lines.length === 0) return '';
  return `<details${open}><summary>${title}</summary><pre>${escape(lines.join('\n'))}</pre></details>`;
}

function row(tag: string, cells: unknown[]): string {
  return `<tr>${cells.map((cell) => `<${tag}>${escape(String(cell))}</${tag}>`).join('')}</tr>`;
}

function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
