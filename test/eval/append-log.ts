import { appendFileSync, existsSync, readFileSync } from 'node:fs';

/** A file of JSON lines that only grows. Each line is on the disk before `append` returns. */
export class AppendLog<Entry> {
  constructor(readonly path: string) {}

  append(entry: Entry): void {
    // The line break goes first, so that a line torn by a crash cannot swallow the next one.
    appendFileSync(this.path, `\n${JSON.stringify(entry)}`, { mode: 0o600, flush: true });
  }

  /** Every whole entry. A torn line is passed over: nothing was done on the strength of it. */
  read(): Entry[] {
    const lines = existsSync(this.path) ? readFileSync(this.path, 'utf8').split('\n') : [];
    return lines.flatMap((line) => {
      try {
        return [JSON.parse(line)];
      } catch {
        return [];
      }
    });
  }
}
