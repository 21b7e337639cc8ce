import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { Journal } from './journal.js';
import { Ledger } from './ledger.js';
import { Trace } from './trace.js';
import { UsageError } from './usage-error.js';

const STALE_LOCK_MS = 10_000;

/** The folder that outlives every run: journal, ledger, traces and reports. */
export class Records {
  readonly journal: Journal;
  readonly ledger: Ledger;

  constructor(readonly directory: string) {
    this.journal = new Journal(directory);
    this.ledger = new Ledger(directory);
  }

  /** One run at a time, or each would spend what the cap has left. */
  static async exclusively<T>(directory: string, use: (records: Records) => Promise<T>): Promise<T> {
    let release: () => Promise<void>;
    try {
      mkdirSync(join(directory, 'traces'), { recursive: true, mode: 0o700 });
      release = await lock(directory, { lockfilePath: join(directory, 'lock'), stale: STALE_LOCK_MS });
    } catch (error) {
      throw new UsageError(
        error.code === 'ELOCKED'
          ? `Another run is using ${directory}. Wait for it to end, or for ${STALE_LOCK_MS / 1000} s if it was killed.`
          : `Cannot keep records in ${directory} (${error.code}). Name a folder that you can write to with --records.`,
      );
    }
    try {
      return await use(new Records(directory));
    } finally {
      await release();
    }
  }

  traceOf(attempt: string): Trace {
    return new Trace(join(this.directory, 'traces', `${attempt}.jsonl`));
  }
}
