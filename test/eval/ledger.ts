import Big from 'big.js';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { AppendLog } from './append-log.js';

type Charge = { request: string; attempt: string; usd: string };
/** A later charge with the same `request` replaces the earlier one. */
type Line = { capUsd: string } | Charge;

export class CapReached extends Error {}

/** What all runs have spent, and the cap on it. A request is charged its most before it is sent. */
export class Ledger {
  cap?: Big;
  spent = Big(0);
  private readonly log: AppendLog<Line & { at: string }>;
  private readonly byRequest = new Map<string, Big>();
  private readonly byAttempt = new Map<string, Big>();
  private readonly inFlight = new Set<Promise<unknown>>();

  constructor(directory: string) {
    this.log = new AppendLog(join(directory, 'ledger.jsonl'));
    for (const line of this.log.read()) this.apply(line);
  }

  setCap(capUsd: string): void {
    if (!this.cap?.eq(capUsd)) this.write({ capUsd });
  }

  spentOn(attempt: string): Big {
    return this.byAttempt.get(attempt) ?? Big(0);
  }

  /** Runs `send` if the cap has room for `most`. Unless it calls `settle` with the real cost, `most` stands. */
  async spend<T>(attempt: string, most: Big, send: (settle: (usd: Big) => void) => Promise<T>): Promise<T> {
    while (most.gt(0) && this.spent.plus(most).gt(this.cap ?? 0)) {
      if (this.inFlight.size === 0) {
        throw new CapReached(
          `${dollars(this.spent)} is spent, and the next request could cost ${dollars(most)}.`,
        );
      }
      // Requests in flight are charged their most, so one that ends may make room.
      await Promise.race(this.inFlight);
    }
    const request = randomUUID();
    const charge = (usd: Big): void => this.write({ request, attempt, usd: usd.toFixed() });
    charge(most);
    const sending = send(charge);
    const ended: Promise<unknown> = Promise.allSettled([sending]).then(() => this.inFlight.delete(ended));
    this.inFlight.add(ended);
    return sending;
  }

  private write(line: Line): void {
    this.log.append({ at: new Date().toISOString(), ...line });
    this.apply(line);
  }

  private apply(line: Line): void {
    if ('capUsd' in line) {
      this.cap = Big(line.capUsd);
      return;
    }
    const difference = Big(line.usd).minus(this.byRequest.get(line.request) ?? 0);
    this.byRequest.set(line.request, Big(line.usd));
    this.byAttempt.set(line.attempt, this.spentOn(line.attempt).plus(difference));
    this.spent = this.spent.plus(difference);
  }
}

export function dollars(usd: Big): string {
  return `$${usd.toFixed(4, Big.roundUp)}`;
}
