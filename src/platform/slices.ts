import { setImmediate } from 'node:timers/promises';

/** Work that yields about once a millisecond, so that its caller may let other calls in. */
export type Sliced<Result> = Generator<void, Result>;

const ITEMS_PER_SLICE = 1000;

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

/** For many small items. */
export function* slicedForEach<Item>(items: Iterable<Item>, visit: (item: Item) => void): Sliced<void> {
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % ITEMS_PER_SLICE === 0) yield;
  }
}

export function atOnce<Result>(work: Sliced<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
