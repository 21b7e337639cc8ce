import type { Serve } from '../services/services.js';

/** What the guest lends to `api`. */
export interface ApiContext {
  serve: Serve;
  /** `error` is made where the script asked, and is what a failure throws. */
  request(kind: string, json: string, error: Error, walkId?: number): Promise<unknown>;
  /** Throws for what JSON would send as something else. */
  toJson(args: object): string;
}

type Arguments = Record<string, unknown>;
type Page = { items: unknown[]; hasMore: boolean };

/** A script's `api`. The source text of this function runs inside QuickJS, so it can use nothing from outside itself. */
export function createApi(context: ApiContext): object {
  let walks = 0;

  function sole(given: unknown[]): Arguments {
    const [args] = given;
    if (given.length === 1 && typeof args === 'object' && args !== null) return args as Arguments;
    throw new TypeError(
      'Pass one object, as in api.call({operationId: "GET /items", query: {limit: 5}}), or use api.get(path, query).',
    );
  }

  /** `{method, path}` is how most HTTP clients spell an `operationId`. */
  function callOf(given: unknown[]): Arguments {
    const { method = 'GET', path, ...rest } = sole(given);
    if (typeof method !== 'string' || typeof path !== 'string' || 'operationId' in rest) return sole(given);
    return { ...rest, operationId: shortForm(method.toUpperCase(), 'query', [path]).operationId };
  }

  /** JSON would leave out a filter that is `undefined`, and the request would then reach more than was meant. */
  function withNulls(value: unknown, depth: number, name = ''): unknown {
    if (value instanceof Map) return withNulls(Object.fromEntries(value), depth, name);
    if (value === undefined && depth < 0) return context.serve('noteUndefinedFilter', name);
    if (Object.prototype.toString.call(value) !== '[object Object]' || 'toJSON' in (value as object))
      return value ?? null;
    return Object.fromEntries(
      Object.entries(value as object).map(([key, inner]) => [
        key,
        withNulls(inner, depth - 1, name ? `${name}[${key}]` : key),
      ]),
    );
  }

  function shortForm(method: string, field: 'query' | 'body', [path, value, ...extra]: unknown[]): Arguments {
    if (typeof path !== 'string' || extra.some((one) => one !== undefined))
      throw new TypeError(
        `Pass a path and perhaps a ${field}, as in api.${method.toLowerCase()}("/items/7"). api.call takes more.`,
      );
    return { operationId: path.startsWith(`${method} `) ? path : `${method} ${path}`, [field]: value };
  }

  /** An async generator would take several times as long for each item. */
  function items(json: string, error: Error): AsyncIterableIterator<unknown> {
    let walkId: number | undefined;
    let page: Page = { items: [], hasMore: true };
    let at = 0;
    let loading: Promise<void> | undefined;
    const end = (): void => void (page = { items: [], hasMore: false });
    const load = async (): Promise<void> => {
      end();
      try {
        page = (await context.request('page', json, error, (walkId ??= ++walks))) as Page;
        at = 0;
      } finally {
        loading = undefined;
      }
    };
    const next = (): Promise<IteratorResult<unknown>> => {
      if (at < page.items.length) return Promise.resolve({ value: page.items[at++], done: false });
      if (page.hasMore) loading = load();
      return loading ? loading.then(next) : Promise.resolve({ value: undefined, done: true });
    };
    const iterator: AsyncIterableIterator<unknown> = {
      next,
      async return(value: unknown) {
        await loading;
        end();
        return { value, done: true };
      },
      [Symbol.asyncIterator]: () => iterator,
    };
    return iterator;
  }

  async function all(json: string, error: Error): Promise<unknown[]> {
    const pages: unknown[][] = [];
    for (let walkId = ++walks, hasMore = true; hasMore;) {
      const page = (await context.request('page', json, error, walkId)) as Page;
      pages.push(page.items);
      hasMore = page.hasMore;
    }
    return pages.length === 1 ? pages[0]! : pages.flat();
  }

  async function dataOf(json: string, error: Error, isRead: boolean): Promise<unknown> {
    const result = (await context.request('call', json, error)) as { data?: unknown; artifact?: unknown };
    if (!result.artifact) return result.data;
    // The write has been made, so it must not look as if it had failed.
    if (!isRead) return context.serve('noteArtifactAnswer');
    error.message = 'The response is a file or too large to be data. api.call gives it as an artifact.';
    throw Object.assign(error, { result });
  }

  /** It is no async function, so that a slip throws at once, with its line. */
  function save(content: unknown, options: unknown = {}): Promise<unknown> {
    const isText = typeof content === 'string';
    const isBytes = content instanceof ArrayBuffer || ArrayBuffer.isView(content);
    if (!(isText || isBytes) || typeof options !== 'object' || options === null)
      throw new TypeError(
        'Pass text or bytes first, as in api.save(JSON.stringify(items), {path: "items.json"}).',
      );
    if (isText && !content.isWellFormed())
      throw new TypeError('The text holds half of a surrogate pair, which UTF-8 cannot hold.');
    const view = ArrayBuffer.isView(content) ? content : new Uint8Array(isText ? 0 : (content as never));
    const encoded = isText
      ? { content, encoding: 'utf8' }
      : {
          content: Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString('base64'),
          encoding: 'base64',
        };
    const { path } = options as Arguments;
    const error = new Error();
    return context
      .request('save', context.toJson({ ...options, ...encoded }), error)
      .then(async (artifact) => {
        if (path === undefined || path === null) return artifact;
        const { artifactId } = artifact as Arguments;
        await context.request('install', context.toJson({ artifactId, path }), error);
        return artifact;
      });
  }

  function apiOf(host?: string): object {
    const toJson = ({ ...args }: Arguments): string => {
      if (host !== undefined && (args.host ??= host) !== host)
        throw new TypeError(`This is api.host("${host}"), so leave "host" out.`);
      const target = typeof args.operationId === 'string' ? args.operationId : '';
      const slip = /\[object \w+\]|(?<=[/=])(undefined|NaN)(?=$|[/?&])/.exec(target);
      if (slip)
        throw new TypeError(`The path of ${target.slice(0, 200)} has "${slip[0]}" in place of a value.`);
      // Inside an object, a null is sent as an empty value, which a read is better off without.
      const depth = /^\s*GET\s/i.test(target) ? 1 : Infinity;
      if (args.query !== undefined) args.query = withNulls(args.query, depth);
      return context.toJson(args);
    };
    const write =
      (method: string) =>
      (...given: unknown[]) =>
        dataOf(toJson(shortForm(method, 'body', given)), new Error(), false);
    const list = (given: unknown[]): string =>
      toJson(typeof given[0] === 'string' ? shortForm('GET', 'query', given) : callOf(given));
    return Object.freeze({
      call: (...given: unknown[]) => context.request('call', toJson(callOf(given)), new Error()),
      query: (...given: unknown[]) => context.request('query', context.toJson(sole(given)), new Error()),
      items: (...given: unknown[]) => items(list(given), new Error()),
      all: (...given: unknown[]) => all(list(given), new Error()),
      get: (...given: unknown[]) => dataOf(toJson(shortForm('GET', 'query', given)), new Error(), true),
      save,
      post: write('POST'),
      put: write('PUT'),
      patch: write('PATCH'),
      delete: write('DELETE'),
      host(name: unknown) {
        if (typeof name !== 'string' || name === '') throw new TypeError("api.host takes a host's name.");
        return apiOf(name);
      },
    });
  }

  return apiOf();
}
