import { useService } from '../support/service.js';
import { ITEMS, pathItemOf, STYLES } from './styles.js';

const pathOf = (index: number) => `/styles/${index}${STYLES[index].path ?? ''}`;
const service = useService(
  (host) => ({ hosts: [{ ...host.settings, rules: [{ match: 'POST /styles/*', read: true }] }] }),
  Object.fromEntries(STYLES.map((style, index) => [pathOf(index), pathItemOf(style)])),
);

describe.each(STYLES.map((style, index) => ({ ...style, index })))('the paging of $vendor', (style) => {
  const { index, inBody, items = ITEMS } = style;
  const args = { operationId: `${inBody ? 'POST' : 'GET'} ${pathOf(index)}`, ...style.args };

  beforeEach(() => {
    service.host.handler = ({ url, body }, response) => {
      const { pathname, searchParams } = new URL(url, service.host.url);
      const given = inBody ? JSON.parse(String(body)) : Object.fromEntries(searchParams);
      return style.answer(given, response, `https://elsewhere.invalid${pathname}`);
    };
  });

  it('gives every item once, in one call', async () => {
    const result = await (await service.hatchway.admit()).result('call_api', { ...args, pages: 50 });
    expect(result.data).toEqual(items);
    expect(result).toMatchObject({ ok: true, pagination: { items: items.length, hasMore: false } });
    expect([result.warnings, result.pagination.next]).toEqual([undefined, undefined]);
  });

  it('goes on from the next that a single call gives, and from that of a walk', async () => {
    const runner = await service.hatchway.admit();
    const onward = ({ pagination: { next, nextIn = 'query' } }) => ({ ...args, [nextIn]: next });
    const single = await runner.result('call_api', args);
    expect(single.pagination).toMatchObject({ pages: 1, items: 5 });
    expect(single.pagination.hasMore).not.toBe(false);
    const two = await runner.result('call_api', { ...onward(single), pages: 2 });
    expect(two.pagination.pages).toBe(2);
    const rest = await runner.result('call_api', { ...onward(two), pages: 50 });
    expect(rest.pagination.hasMore).toBe(false);
    const ids = new Set([...items.slice(0, 5), ...two.data, ...rest.data].map(({ id }) => id));
    expect([...ids]).toEqual(items.map(({ id }) => id));
  });
});
