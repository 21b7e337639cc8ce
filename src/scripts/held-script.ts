import {
  type JsonObject,
  type LateChanges,
  type Lease,
  Problem,
  type SealContext,
  type Sealer,
  stringifyJson,
} from '../platform/index.js';
import type { Entry } from './journal.js';
import type { ClaimedRow, EndState, NewScript, ScriptRows } from './script-rows.js';

interface Services {
  lateChanges: LateChanges;
  rows: ScriptRows;
  sealer: Sealer;
}

/** A script whose lease this attempt holds. Each of the last four methods closes the attempt. */
export class HeldScript {
  private journalLength: number;

  constructor(
    readonly row: NewScript & ClaimedRow,
    readonly lease: Lease,
    private readonly services: Services,
  ) {
    this.journalLength = row.journalLength;
  }

  get isResuming(): boolean {
    return this.row.familyId !== this.row.id;
  }

  /** The entries that earlier attempts have committed. */
  async *past(): AsyncGenerator<Entry> {
    const { rows, sealer } = this.services;
    for (let next = 0; next < this.row.journalLength;) {
      const parts = await rows.partsFrom(this.row.id, next);
      if (parts.length === 0) throw leaseLost();
      for (const { position, sealed } of parts)
        yield* JSON.parse(sealer.open(sealed, this.partContext(position))) as Entry[];
      next += parts.length;
    }
  }

  async append(entries: Entry[]): Promise<void> {
    const { rows, sealer } = this.services;
    const position = this.journalLength++;
    const sealed = sealer.seal(JSON.stringify(entries), this.partContext(position));
    if (!(await rows.append(this.row.id, this.row.holder, position, sealed))) throw leaseLost();
  }

  /** Keeps the result and deletes the journal. It throws if another attempt has taken the script over. */
  async end(state: EndState, result: JsonObject): Promise<void> {
    const { id, holder } = this.row;
    const sealed = this.services.sealer.seal(stringifyJson(result), resultContext(id));
    let isHeld = true;
    await this.close(async (rows) => (isHeld = await rows.end(id, holder, state, sealed)));
    if (!isHeld) throw leaseLost();
  }

  /** Lets the same call go on at once, on any process. */
  release(): Promise<void> {
    return this.close((rows) => rows.release(this.row));
  }

  forget(): Promise<void> {
    return this.close((rows) => rows.forget(this.row.id, this.row.holder));
  }

  /** For an attempt that has no result. A script with no journal has sent no write, and starts afresh. */
  letGo(): Promise<void> {
    return this.journalLength > 0 ? this.release() : this.forget();
  }

  private async close(change: (rows: ScriptRows) => Promise<unknown>): Promise<void> {
    await this.services.lateChanges.make("The end of a script's attempt", () => change(this.services.rows));
    this.lease.end();
  }

  private partContext(position: number): SealContext {
    return ['script journal', this.row.id, String(position)];
  }
}

export function resultContext(scriptId: string): SealContext {
  return ['script result', scriptId];
}

export function leaseLost(): Problem {
  return Problem.of(
    'call_interrupted',
    'This process lost its hold on the script. Repeat the call with the same call id.',
  );
}
