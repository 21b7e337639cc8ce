let turn: symbol | undefined;

/** The same value until the event loop moves on. Code that sees it unchanged has not waited for any input or output. */
export function currentTurn(): symbol {
  if (!turn) setImmediate(() => (turn = undefined));
  return (turn ??= Symbol());
}
