import type { Operation } from '../../catalog/index.js';

/** Works something out once for each operation, on its first call. */
export function perOperation<T>(compute: (operation: Operation) => T): (operation: Operation) => T {
  const known = new WeakMap<Operation, T>();
  return (operation) => {
    let value = known.get(operation);
    if (value === undefined) known.set(operation, (value = compute(operation)));
    return value;
  };
}
