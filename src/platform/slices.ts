import { setImmediate } from 'node:timers/promises';

/** Work that yields about once a millisecond, so that its caller may let other calls in. */
export type Sliced<Result> = Generator<void, Result>;

let lastTurn: Promise<void> = Promise.resolve();

/** However many long jobs run in this process, they share one slice for each turn of the event loop. */
export function takeTurn(): Promise<void> {
  return (lastTurn = lastTurn.then(() => setImmediate()));
}

export async function inSlices<Result>(work: Sliced<Result>): Promise<Result> {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    await takeTurn();
  }
}

export function atOnce<Result>(work: Sliced<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
