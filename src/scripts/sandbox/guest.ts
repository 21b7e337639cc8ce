/** What the sandbox offers to {@link setUpGuest}. The script itself never sees it. */
export interface GuestHost {
  /** `payload` is the arguments as JSON, or a sleep's milliseconds. Gives the request's id. */
  request(kind: string, payload: string | number, stack: string, walkId?: number): number;
  log(line: string): void;
  settle(hasThrown: boolean, value: unknown): void;
}

/** What the sandbox calls inside the machine. */
export interface Guest {
  run(main: () => Promise<unknown>, seed: string): Promise<void>;
  answer(id: number, json: string, hasLongDigits: boolean, code?: string, message?: string): void;
  valueToJson(value: unknown): string;
  /** A {@link Thrown} as JSON. */
  describe(thrown: unknown): string;
}

export interface Thrown {
  name: string;
  message: string;
  stack: string;
  call?: { arguments: string; result: string };
}

interface Waiter {
  resolve(value: unknown): void;
  reject(error: Error): void;
  /** Made where the script asked, so that its stack has that line. */
  error: Error;
  json: string;
}

type Reviver = (key: string, value: unknown, context: { source?: string }) => unknown;

interface ModernJson {
  parse(text: string, reviver?: Reviver): unknown;
  stringify(value: unknown, replacer?: (key: string, value: unknown) => unknown): string | undefined;
  rawJSON(text: string): unknown;
}

/**
 * Gives a script its globals. The source text of this function runs inside QuickJS, so it can use nothing from
 * outside itself. It enforces no limit, since a script can change the built-ins that it relies on.
 */
export function setUpGuest(host: GuestHost, maxArgumentLength: number): Guest {
  const { parse, stringify, rawJSON } = JSON as unknown as ModernJson;
  const waiters = new Map<number, Waiter>();
  const failedCalls = new WeakMap<object, Thrown['call']>();
  const SHOWN_LENGTH = 1000;
  let walks = 0;

  const exactIntegers: Reviver = (_key, value, { source = '' }) => {
    if (typeof value !== 'number' || Number.isSafeInteger(value) || !/^-?\d+$/.test(source)) return value;
    return String(value) === source && BigInt(value) === BigInt(source) ? value : BigInt(source);
  };

  /** Plain JSON would turn each of these into `{}`. */
  function readable(_key: string, value: unknown): unknown {
    if (typeof value !== 'object') return value;
    if (value instanceof Map) return Object.fromEntries(value) as unknown;
    if (value instanceof Set) return [...(value as Set<unknown>)];
    if (value instanceof Error) return { ...value, name: value.name, message: value.message };
    return value instanceof Promise ? '[a promise that was not awaited]' : value;
  }

  function sendable(key: string, value: unknown): unknown {
    const where = key === '' ? 'The argument' : `"${key}"`;
    if (value instanceof Promise) throw new TypeError(`${where} is a promise. Await it first.`);
    if (typeof value === 'function') throw new TypeError(`${where} is a function, which cannot be sent.`);
    if (typeof value === 'number' && !Number.isFinite(value))
      throw new TypeError(`${where} is ${value}, which JSON cannot hold.`);
    return readable(key, value);
  }

  function show(value: unknown): string {
    if (typeof value !== 'object' || value instanceof Error) return String(value);
    try {
      return stringify(value, readable)!;
    } catch {
      return '[an object that JSON cannot hold]';
    }
  }

  function request(kind: string, payload: string | number, error: Error, walkId?: number): Promise<unknown> {
    const id = host.request(kind, payload, error.stack!, walkId);
    return new Promise((resolve, reject) => waiters.set(id, { resolve, reject, error, json: `${payload}` }));
  }

  function argumentsToJson(given: unknown[]): string {
    const [args] = given;
    if (given.length !== 1 || typeof args !== 'object' || args === null)
      throw new TypeError('Pass one object, as in api.call({operationId: "GET /items", query: {limit: 5}}).');
    const json = stringify(args, sendable)!;
    if (json.length <= maxArgumentLength) return json;
    const message = `The arguments are over ${maxArgumentLength} bytes. Send less at a time.`;
    throw Object.assign(new RangeError(message), { code: 'request_too_large' });
  }

  async function* items(json: string, error: Error): AsyncGenerator<unknown> {
    for (let walkId = ++walks, hasMore = true; hasMore;) {
      const page = (await request('page', json, error, walkId)) as { items: unknown[]; hasMore: boolean };
      hasMore = page.hasMore;
      for (const item of page.items) yield item;
    }
  }

  /** The generator is sfc32. */
  function randomFrom(seed: string): () => number {
    let [a = 0, b = 0, c = 0, d = 0] = [0, 8, 16, 24].map((at) => parseInt(seed.slice(at, at + 8), 16));
    const next = (): number => {
      const sum = (a + b + d) | 0;
      d = (d + 1) | 0;
      a = b ^ (b >>> 9);
      b = (c + (c << 3)) | 0;
      c = (((c << 21) | (c >>> 11)) + sum) | 0;
      return sum >>> 0;
    };
    return () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
  }

  const log = (...values: unknown[]): void => host.log(values.map(show).join(' '));

  Object.assign(globalThis, {
    api: Object.freeze({
      call: (...given: unknown[]) => request('call', argumentsToJson(given), new Error()),
      query: (...given: unknown[]) => request('query', argumentsToJson(given), new Error()),
      items: (...given: unknown[]) => items(argumentsToJson(given), new Error()),
    }),
    sleep: (ms: unknown = 0) => {
      if (Number.isNaN(Number(ms))) throw new TypeError('sleep takes a number of milliseconds.');
      return request('sleep', Number(ms), new Error());
    },
    console: { log, info: log, warn: log, error: log, debug: log },
  });
  Object.defineProperty(BigInt.prototype, 'toJSON', {
    value(this: bigint) {
      return rawJSON(`${this}`);
    },
    writable: true,
    configurable: true,
  });

  return {
    async run(main, seed) {
      Math.random = randomFrom(seed);
      try {
        host.settle(false, await main());
      } catch (error) {
        host.settle(true, error);
      }
    },

    answer(id, json, hasLongDigits, code, message) {
      const waiter = waiters.get(id)!;
      waiters.delete(id);
      const result = parse(json, hasLongDigits ? exactIntegers : undefined);
      if (code === undefined) return waiter.resolve(result ?? undefined);
      failedCalls.set(waiter.error, {
        arguments: waiter.json.slice(0, SHOWN_LENGTH),
        result: json.slice(0, SHOWN_LENGTH),
      });
      waiter.reject(Object.assign(waiter.error, { message, code, result }));
    },

    valueToJson: (value) => stringify(value, readable) ?? 'null',

    describe(thrown) {
      if (!(thrown instanceof Error)) return stringify({ name: 'Thrown', message: show(thrown), stack: '' })!;
      const { name, message, stack, cause } = thrown;
      const call = failedCalls.get(thrown) ?? failedCalls.get(cause as object);
      return stringify({ name, message: `${message}`.slice(0, SHOWN_LENGTH), stack, call })!;
    },
  };
}
