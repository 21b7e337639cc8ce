import { useService } from '../support/service.js';
import { type Answer, byCursor, from, ITEMS, pathItemOf, warned } from './lists.js';

const OFFSETS = pathItemOf({ inputs: ['offset:integer', 'limit:integer'] });
const CURSORS = pathItemOf({ inputs: ['cursor', 'limit:integer'] });
const KEY = { anyOf: [{ type: 'null' }, { allOf: [{ additionalProperties: true }] }] };
const service = useService(
  (host) => ({
    hosts: [
      {
        ...host.settings,
        rules: [
          { match: 'POST /scan', read: true },
          { match: 'GET /more/closed', deny: true },
          { match: 'GET /private', redact: ['name'] },
        ],
      },
    ],
  }),
  {
    '/offsets': OFFSETS,
    '/orders': OFFSETS,
    '/cursors': CURSORS,
    '/issues': pathItemOf({
      inputs: ['state', 'page:integer', 'cursor', 'since_id', 'filter:object', 'tag:array'],
    }),
    '/members': pathItemOf({ inputs: ['after', 'limit:integer'] }),
    '/messages': pathItemOf({ inputs: ['before', 'after', 'limit:integer'] }),
    '/scan': {
      post: {
        requestBody: {
          content: { 'application/json': { schema: { properties: { ExclusiveStartKey: KEY } } } },
        },
      },
    },
    '/more/write': { post: {} },
    '/more/rest': pathItemOf({ inputs: ['state', 'at'] }),
    ...Object.fromEntries(['/plain', '/private', '/more/closed'].map((path) => [path, { get: {} }])),
  },
);

function serve(answer: Answer) {
  service.host.handler = ({ url, body }, response) => {
    const { pathname, searchParams } = new URL(url, service.host.url);
    return answer(
      body.length > 0 ? JSON.parse(String(body)) : Object.fromEntries(searchParams),
      response,
      pathname,
    );
  };
}

async function call(path: string, args: object = {}) {
  return (await service.hatchway.admit()).result('call_api', { operationId: `GET ${path}`, ...args });
}

async function walk(path: string, args: object = {}) {
  const { data, warnings, pagination } = await call(path, { pages: 100, ...args });
  return { data, warnings, hasMore: pagination.hasMore };
}

const whole = (data: unknown[] = ITEMS) => ({ data, hasMore: false, warnings: undefined });
const doubted = (data: unknown[], ...doubts: string[]) => ({
  data,
  hasMore: null,
  warnings: warned(...doubts),
});
const urls = () => service.host.requests.map(({ url }) => decodeURIComponent(url));
const FIVE = { query: { limit: 5 } };

describe("the host's own flag", () => {
  it.each([
    ['incomplete_results', { incomplete_results: true }],
    ['incompleteSearch', { incompleteSearch: true }],
    ['jobComplete', { jobComplete: false }],
    ['timed_out', { timed_out: true }],
    ['terminated_early', { terminated_early: true }],
    ['is_partial', { is_partial: 'true' }],
    ['responseHeader.partialResults', { responseHeader: { partialResults: true } }],
    ['_shards.failed', { _shards: { total: 5, failed: 2 } }],
    ['unreachable', { unreachable: ['eu-west'] }],
    ['request_status.type', { request_status: { type: 'incomplete' } }],
    ['meta.status', { meta: { status: 'timeout' } }],
  ])('%s is kept, from any page and past select', async (field, flag) => {
    serve(({ cursor }) => ({
      ...(!cursor && flag),
      items: byCursor(cursor).items,
      next_cursor: byCursor(cursor).cursor,
    }));
    expect(await walk('/cursors')).toEqual(doubted(ITEMS, `"${field}"`));
    serve(() => ({ ...flag, items: ITEMS, total: 23 }));
    for (const path of ['/offsets', '/plain']) {
      const { pagination, warnings } = await call(path, { select: ['items.id'] });
      expect([pagination.hasMore, warnings]).toEqual([null, warned(`"${field}"`)]);
    }
  });

  it('is kept for a search that has an id', async () => {
    serve(() => ({ id: 'search_1', timed_out: true, items: ITEMS, total: 23 }));
    expect((await call('/plain', { select: ['items.id'] })).warnings).toEqual(warned('"timed_out"'));
  });

  it.each(['truncated', 'exceededTransferLimit', 'limit_reached'])(
    '%s is answered by a next page, and only so',
    async (name) => {
      serve(({ offset = '0' }) => ({ items: from(+offset).items, total: 23, [name]: from(+offset).more }));
      expect(await walk('/offsets')).toEqual(whole());
      serve(({ offset = '0' }) => ({ items: from(+offset).items, total: 23, [name]: true }));
      expect(await walk('/offsets')).toEqual(doubted(ITEMS, `"${name}"`));
    },
  );

  it('says nothing if it is not raised, or is about a record', async () => {
    serve(() => ({
      items: ITEMS,
      total: 23,
      timed_out: false,
      jobComplete: true,
      unreachable: [],
      errors: [],
    }));
    expect(await walk('/offsets')).toEqual(whole());
    serve(() => ({ id: 7, is_partial: true, complete: false, status: 'incomplete', items: ITEMS }));
    expect(Object.keys(await call('/plain'))).toEqual(expect.not.arrayContaining(['pagination', 'warnings']));
  });
});

describe('a list that changes during the walk', () => {
  function serveChanging(
    change: (list: unknown[]) => unknown,
    { hasTotal = true, items = ITEMS as unknown[] } = {},
  ) {
    const list = [...items];
    serve(({ offset = '0' }) => {
      if (service.host.requests.length === 3) change(list);
      return { items: from(+offset, list).items, total: hasTotal ? list.length : undefined };
    });
  }

  it('gives no item twice when one is added', async () => {
    serveChanging((list) => list.unshift({ id: 1 }));
    expect(await walk('/offsets', FIVE)).toEqual(doubted(ITEMS, 'from 23 to 24', 'more than once'));
  });

  it('is not called whole when one is deleted', async () => {
    serveChanging((list) => list.shift());
    expect(await walk('/offsets', FIVE)).toEqual(doubted(ITEMS.toSpliced(10, 1), 'from 23 to 22'));
  });

  it.each([
    ['an id', (n: number) => ({ id: n })],
    ['an id that is named for the list', (n: number) => ({ customer_id: 1, order_id: n })],
    ['an id in its metadata', (n: number) => ({ metadata: { uid: `u${n}` } })],
  ])('knows an item with %s again, although it has changed', async (_name, make) => {
    const items = ITEMS.map(({ id }) => make(id));
    serveChanging(
      (list) => list.splice(0, 10, make(1), ...items.slice(0, 9), { ...items[9], edited: true }),
      { hasTotal: false, items },
    );
    expect(await walk('/orders', FIVE)).toEqual(doubted(items, 'more than once'));
  });

  it.each([[(n: number) => `name-${n}`], [(n: number) => ({ value: n })]])(
    'knows an item with no id by its content',
    async (make) => {
      const items = ITEMS.map(({ id }) => make(id));
      serveChanging((list) => list.unshift(make(1)), { hasTotal: false, items });
      expect(await walk('/offsets', FIVE)).toEqual(doubted(items, 'more than once'));
    },
  );

  it('lets a script that collects first write to each item once, and warns it', async () => {
    serveChanging((list) => list.unshift({ id: 1 }));
    const code = `const ids = [];
      for await (const { id } of api.items({ operationId: "GET /offsets", select: ["id"] })) ids.push(id);
      return ids;`;
    expect(await (await service.hatchway.admit()).result('run_script', { code })).toMatchObject({
      value: ITEMS.map(({ id }) => id),
      warnings: warned('from 23 to 24', 'more than once'),
    });
  });

  it('is doubted in a single response that has an item twice', async () => {
    serve(() => ({ items: [...ITEMS, ITEMS[0]], total: 24 }));
    expect(await call('/offsets')).toMatchObject({
      pagination: { hasMore: null },
      warnings: warned('more than once'),
    });
  });
});

describe('items that only look alike', () => {
  const serveAll = (items: unknown[]) => serve(({ offset = '0' }) => ({ items: from(+offset, items).items }));

  it.each([
    ['share an id', ITEMS.map(({ id }, n) => ({ id: n % 2, version: id }))],
    ['share an id across types', ITEMS.map((_, n) => ({ id: n % 5, type: `t${Math.floor(n / 5)}` }))],
    ["share another thing's id", ITEMS.map(({ id }, n) => ({ customer_id: n % 5, at: id }))],
    ['are equal within a page', [3, 3, 4, 5, 6, 6, 3, 7, 8, 9, 4]],
  ])('are all given if they %s', async (_name, items) => {
    serveAll(items);
    expect(await walk('/offsets', FIVE)).toEqual(whole(items));
  });

  it('are kept, with a warning, if nothing names them and no pages overlap', async () => {
    const readings = [1, 2, 3, 4, 5, 6, 2, 7].map((celsius) => ({ celsius }));
    serveAll(readings);
    expect(await walk('/offsets', FIVE)).toEqual(doubted(readings, 'look like earlier ones'));
  });
});

describe('a host that filters after paging', () => {
  it.each([
    ['here and there', [0, 2, 4, 5, 8, 11, 12, 17, 22]],
    ['nearly all', [4, 9, 21]],
    ['two whole pages', [0, 1, 3, 5, 6, 8, 9, 20, 22]],
  ])('and leaves out %s gives the others once each', async (_name, places) => {
    serve(({ offset = '0' }) =>
      places.filter((at) => at >= +offset && at < +offset + 5).map((at) => ITEMS[at]),
    );
    const items = places.map((at) => ITEMS[at]);
    expect(await walk('/offsets', FIVE)).toEqual(doubted(items, 'more than once', 'leave items out'));
    const offsets = urls().map((url) => Number(/offset=(\d+)/.exec(url)?.[1] ?? 0));
    expect(offsets.at(-1)! - offsets.at(-2)!).toBe(5);
  });

  it('is not mistaken for one that caps its pages while an item is added', async () => {
    serve(({ offset = '0' }) => from(+offset, +offset > 0 ? [{ id: 1 }, ...ITEMS] : ITEMS).items);
    expect((await walk('/offsets', { query: { limit: 100 } })).data).toEqual(ITEMS);
  });
});

describe('a count', () => {
  it.each([
    ['below the first page', { total: 3 }],
    ['below the second', { total_count: 7 }],
    ['of money', { total: 10, currency: 'EUR' }],
    ['of more money than there are items', { total: 1500, currency: 'EUR' }],
  ])('%s is not believed', async (_name, count) => {
    serve(({ offset = '0' }) => ({ ...count, lines: from(+offset).items }));
    const { data, pagination, warnings } = await call('/offsets', { pages: 100 });
    expect([data, pagination, warnings]).toEqual([ITEMS, { pages: 6, items: 23, hasMore: false }, undefined]);
  });

  it('below the items does not end a single call either', async () => {
    serve(() => ({ total: 15, lines: ITEMS.slice(0, 20) }));
    expect((await call('/offsets')).pagination).toEqual({
      pages: 1,
      items: 20,
      hasMore: null,
      next: { offset: 20 },
    });
  });

  it('above the items of the only page keeps a single call from claiming the end', async () => {
    serve(() => ({ total: 99, items: ITEMS, next_cursor: null }));
    expect(await call('/cursors')).toMatchObject({
      pagination: { hasMore: null },
      warnings: warned('counts 99'),
    });
  });
});

describe('a next address', () => {
  async function nextAfter(query: object, address: string) {
    serve(() => ({ items: ITEMS, next: `/issues?${address}` }));
    return (await call('/issues', { query })).pagination.next;
  }

  it.each([
    [{ state: 'open' }, 'page=2', { state: 'open', page: '2' }],
    [{ state: 'open', page: 1 }, 'cursor=c', { state: 'open', cursor: 'c' }],
    [{ since_id: '7', undeclared: 'x' }, 'page=2', { since_id: '7', undeclared: 'x', page: '2' }],
    [{ tag: ['a', 'b'] }, 'page=2&tag[]=a&tag[]=b', { page: '2', 'tag[]': ['a', 'b'] }],
    [{ filter: { a: 1, b: 2 } }, 'page=2&filter[a]=1', { page: '2', 'filter[a]': '1', filter: { b: 2 } }],
  ])('after %j that has only %s keeps the filters', async (query, address, next) => {
    expect(await nextAfter(query, address)).toEqual(next);
  });

  it('that leaves a filter out does not widen a walk', async () => {
    serve(({ state, page = '1' }, response) => {
      const { items, more } = from(
        5 * (+page - 1),
        state === 'open' ? ITEMS : ITEMS.map(({ id }) => ({ id: -id })),
      );
      response.setHeader('link', more ? `</issues?page=${+page + 1}>; rel="next"` : '</issues>; rel="first"');
      return items;
    });
    expect(await walk('/issues', { query: { state: 'open' } })).toEqual(whole());
  });

  it('goes alone once the host has refused a filter beside its cursor', async () => {
    serve(({ state, cursor }, response) => {
      if (state && cursor) return response.writeHead(400).end();
      const { items, cursor: next } = byCursor(cursor);
      return { items, next: next ? `/issues?cursor=${encodeURIComponent(next)}` : null };
    });
    expect(await walk('/issues', { query: { state: 'open' } })).toEqual(whole());
    expect(service.host.requests).toHaveLength(6);
  });

  const serveOnward = (next: string) =>
    serve((_given, _response, path) =>
      path.startsWith('/more') ? { items: ITEMS.slice(5), next: null } : { items: ITEMS.slice(0, 5), next },
    );

  it('that is another read is called as that, with the filters that it takes', async () => {
    serveOnward('/more/rest?at=5');
    const query = { state: 'open', since_id: '1' };
    expect(await walk('/issues', { query })).toEqual(whole());
    expect(urls()[1]).toBe('/more/rest?state=open&at=5');
    expect((await call('/issues', { query })).pagination).toMatchObject({
      nextOperationId: 'GET /more/rest',
      nextQuery: { state: 'open', at: '5' },
    });
  });

  it("passes the other read's rules", async () => {
    serveOnward('/more/closed');
    expect(await call('/plain', { pages: 9 })).toMatchObject({ ok: false, error: 'operation_denied' });
    expect(urls()).toEqual(['/plain']);
  });

  it.each([
    ['is a write', '/plain', '/more/write'],
    ['is on another origin', '/plain', 'https://elsewhere.invalid/more/rest'],
    ['would show what the first page redacts', '/private', '/more/rest'],
  ])('is not called if it %s', async (_name, path, next) => {
    serveOnward(next);
    expect(await walk(path)).toMatchObject({ hasMore: null, warnings: warned('there is more') });
    expect(urls()).toEqual([path]);
  });
});

describe('two arrays that could each be the items', () => {
  const FILES = Array.from({ length: 9 }, (_, n) => ({ path: `${n}.txt` }));
  const serveBoth = (more = {}) =>
    serve(({ offset = '0' }) => ({ ...more, files: +offset ? [] : FILES, commits: from(+offset).items }));

  it('are told apart by a count, and are still a doubt', async () => {
    serveBoth({ total_commits: 23 });
    expect(await walk('/offsets')).toEqual(doubted(ITEMS, '"files" could be'));
  });

  it('are no doubt if select names one', async () => {
    serveBoth();
    expect(await walk('/offsets', { select: ['commits.id', 'commits.name'] })).toEqual(whole());
  });

  it('keep a single call from claiming the end', async () => {
    serve(() => ({ files: FILES, commits: ITEMS, next_cursor: null }));
    expect(await call('/cursors')).toMatchObject({
      pagination: { hasMore: null },
      warnings: warned('could be'),
    });
  });
});

describe('a cursor', () => {
  it('that is an object goes into an input whose type lies in a branch', async () => {
    serve(({ ExclusiveStartKey }) => {
      const { items, next } = from(Object(ExclusiveStartKey).at ?? 0);
      return { Items: items, LastEvaluatedKey: next && { at: next } };
    });
    expect(await walk('', { operationId: 'POST /scan', body: {} })).toEqual(whole());
  });

  it('that no input takes is no end', async () => {
    serve(() => ({ items: ITEMS, next_cursor: null, LastEvaluatedKey: { at: 23 } }));
    expect(await walk('/cursors')).toEqual(doubted(ITEMS, 'there is more'));
  });

  it('that stays while the page does too is a repeat', async () => {
    serve(() => ({ items: ITEMS, cursor: 'same' }));
    expect(await walk('/cursors')).toEqual(doubted(ITEMS, 'repeated a page'));
  });

  it('is not missed because a later page is only a message', async () => {
    serve(({ cursor }) => (cursor ? { message: 'Try again' } : { items: ITEMS, next_cursor: 'c' }));
    expect(await walk('/cursors')).toEqual(doubted(ITEMS, 'no list of items'));
  });
});

describe('the last id', () => {
  it('is that of the one thing by whose ids the list is ordered', async () => {
    const members = ITEMS.map(({ id }) => ({ team_id: 1, invited_by: { id: id % 3 }, person: { id } }));
    serve(({ after = '100' }) => from(+after - 100, members).items);
    expect(await walk('/members', FIVE)).toEqual(whole(members));
  });

  it.each([
    ['no id is in order', '/members', FIVE, [3, 1, 2].map((id) => ({ person: { id } }))],
    ['one item does not show the direction', '/messages', { query: { limit: 1 } }, [{ id: 9 }]],
    ['a list that falls begins after an id', '/messages', { query: { after: 5 } }, [{ id: 9 }, { id: 8 }]],
  ])('is not guessed where %s', async (_name, path, args, items) => {
    serve(() => items);
    expect(await walk(path, args)).toEqual(doubted(items, 'cannot tell'));
  });
});

describe('a rate limit', () => {
  const serveLimited = (status: number, headers: object, refusals = 1) =>
    serve(({ offset = '0' }, response) =>
      offset === '10' && refusals-- > 0
        ? response.writeHead(status, { ...headers }).end()
        : { items: from(+offset).items, total: 23 },
    );

  it.each([
    [403, { 'retry-after': '0' }],
    [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '0.01' }],
    [429, { 'retry-after-ms': '10' }],
  ])('of %i with %j is waited out', async (status, headers) => {
    serveLimited(status, headers);
    expect(await walk('/offsets')).toEqual(whole());
  });

  it.each([
    ['has requests left', { 'x-ratelimit-remaining': '9', 'x-ratelimit-reset': '0' }, 3],
    ['does not lift', { 'retry-after': '0' }, 8],
  ])('fails the page if it %s', async (_name, headers, requests) => {
    serveLimited(403, headers, Infinity);
    expect(await call('/offsets', { pages: 9 })).toMatchObject({
      ok: false,
      pagination: { next: { offset: 10 } },
    });
    expect(service.host.requests).toHaveLength(requests);
  });
});
