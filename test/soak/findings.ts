export const PROMISES = [
  'No write is duplicated',
  'No acknowledged write lacks its receipt',
  'Every answer is true',
  'No quota is passed',
  'The books match the store',
  'No 500, crash or hang',
  'Memory and descriptors stay flat',
  'The faults were felt',
] as const;

const SHOWN = 5;

/** What happened during a soak, and each promise that it broke. */
export class Findings {
  private readonly counts = new Map<string, number>();
  private readonly broken = new Map<string, string[]>(PROMISES.map((promise) => [promise, []]));

  count(event: string) {
    this.counts.set(event, this.countOf(event) + 1);
  }

  countOf(event: string) {
    return this.counts.get(event) ?? 0;
  }

  check(promise: (typeof PROMISES)[number], holds: unknown, what: string, evidence?: unknown) {
    if (holds) return;
    const breach = evidence === undefined ? what : `${what}: ${JSON.stringify(evidence).slice(0, 700)}`;
    if (this.broken.get(promise)!.push(breach) <= SHOWN) console.error(`FAILED ${promise}. ${breach}`);
  }

  get allHeld() {
    return [...this.broken.values()].flat().length === 0;
  }

  report() {
    const counts = [...this.counts].sort().map(([event, count]) => `${String(count).padStart(7)}  ${event}`);
    const verdicts = [...this.broken].flatMap(([promise, breaches]) => [
      breaches.length > 0 ? `FAILED  ${promise} (${breaches.length})` : `ok      ${promise}`,
      ...breaches.slice(0, SHOWN).map((breach) => `          ${breach}`),
    ]);
    return [...counts, '', ...verdicts].join('\n');
  }
}
