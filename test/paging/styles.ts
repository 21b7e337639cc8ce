import type { ServerResponse } from 'node:http';

// Each style follows what its vendor documents. None has a rule, and only a few have a response schema.

export const ITEMS = Array.from({ length: 23 }, (_, n) => ({ id: 101 + n, name: `item ${n}` }));
const NEWEST_FIRST = ITEMS.toReversed();
/** No host gives more, whatever it is asked for. */
const SIZE = 5;

export interface Style {
  vendor: string;
  /** `name` is a string, `name:integer` has that type, and a description may follow a second colon. */
  inputs: string[];
  /** The inputs are fields of a POST's body. */
  inBody?: boolean;
  path?: string;
  more?: object;
  args?: object;
  items?: unknown[];
  answer(given: Record<string, string>, response: ServerResponse, url: string): unknown;
}

const token = (at: number) => Buffer.from(`at:${at}??>`).toString('base64');
const placeOf = (cursor?: string) =>
  cursor ? parseInt(Buffer.from(cursor, 'base64').toString().slice(3)) : 0;

/** The page that begins at an index. `next` is absent on the last one. */
function from(at: number, all: unknown[] = ITEMS) {
  const next = at + SIZE < all.length ? at + SIZE : undefined;
  return { items: all.slice(at, at + SIZE), next, cursor: next && token(next), more: next !== undefined };
}
const byCursor = (cursor?: string) => from(placeOf(cursor));
const byPage = (page: string | undefined, first = 1) => from((Number(page ?? first) - first) * SIZE);
const after = (id: string | undefined, all = ITEMS) =>
  from(all.findIndex((item) => String(item.id) === id) + 1, all);
const escaped = encodeURIComponent;
const total = ITEMS.length;

export const STYLES: Style[] = [
  {
    vendor: 'GitHub',
    inputs: ['page:integer', 'per_page:integer'],
    answer({ page = '1' }, response) {
      const { items, more } = byPage(page);
      const link = (to: number, rel: string) =>
        `<https://api.github.com/repositories/1/issues?page=${to}>; rel="${rel}"`;
      response.setHeader('link', more ? `${link(+page + 1, 'next')}, ${link(5, 'last')}` : link(1, 'first'));
      return items;
    },
  },
  {
    vendor: 'Sentry',
    inputs: ['cursor'],
    answer({ cursor = '0:0:0' }, response, url) {
      const at = Number(cursor.split(':')[1]);
      const { items, more } = from(at);
      response.setHeader('link', `<${url}?&cursor=0:${at + SIZE}:0>; rel="next"; results="${more}"`);
      return items;
    },
  },
  {
    vendor: 'Shopify',
    inputs: ['status', 'limit:integer'],
    args: { query: { status: 'active' } },
    answer({ page_info, status }, response, url) {
      if (page_info && status) return response.writeHead(400).end();
      const { items, cursor } = byCursor(page_info);
      if (cursor) response.setHeader('link', `<${url}?page_info=${escaped(cursor)}&limit=5>; rel="next"`);
      return { products: items };
    },
  },
  {
    vendor: 'a Link that pages by path',
    path: '/page/{n}',
    inputs: [],
    args: { pathParams: { n: 1 } },
    answer(_given, response, url) {
      const page = url.split('/').at(-1)!;
      const { items, more } = byPage(page);
      if (more) response.setHeader('link', `<${url.replace(/\d+$/, String(+page + 1))}>; rel="next"`);
      return items;
    },
  },
  {
    vendor: 'GitLab',
    inputs: ['page:integer', 'per_page:integer'],
    answer({ page = '1' }, response) {
      const { items, more } = byPage(page);
      response.setHeader('x-page', page).setHeader('x-next-page', more ? +page + 1 : '');
      return items;
    },
  },
  {
    vendor: 'WordPress',
    inputs: [
      'page:integer',
      'per_page:integer',
      'offset:integer',
      'after:string:Limit to posts published after a date.',
    ],
    args: { query: { per_page: 100 } },
    answer({ page }, response) {
      if (Number(page) > 5) return response.writeHead(400).end();
      response.setHeader('x-wp-total', total).setHeader('x-wp-totalpages', 5);
      return byPage(page).items;
    },
  },
  {
    vendor: 'Microsoft Graph',
    inputs: ['$top:integer', '$skip:integer'],
    answer({ $skiptoken }, _response, url) {
      const { items, cursor } = byCursor($skiptoken);
      return {
        '@odata.context': url,
        '@odata.nextLink': cursor && `${url}?$skiptoken=${escaped(cursor)}`,
        value: items,
      };
    },
  },
  {
    vendor: 'Azure (x-ms-pageable)',
    inputs: [],
    more: { 'x-ms-pageable': { nextLinkName: 'onward', itemName: 'machines' } },
    answer({ $skipToken }, _response, url) {
      const { items, cursor } = byCursor($skipToken);
      return {
        value: [{ decoy: 1 }],
        machines: items,
        onward: cursor && `${url}?%24skipToken=${escaped(cursor)}`,
      };
    },
  },
  {
    vendor: 'Django REST framework',
    inputs: ['page:integer'],
    answer({ page = '1' }, _response, url) {
      const { items, more } = byPage(page);
      return { count: total, next: more ? `${url}?page=${+page + 1}` : null, previous: null, results: items };
    },
  },
  {
    vendor: 'Honeycomb (JSON:API)',
    inputs: ['page[after]', 'page[size]:integer'],
    answer(given, _response, url) {
      const { items, cursor } = byCursor(given['page[after]']);
      const next = cursor ? `${new URL(url).pathname}?page[after]=${escaped(cursor)}&page[size]=5` : null;
      return { data: items, included: NEWEST_FIRST, links: { next } };
    },
  },
  {
    vendor: 'Twilio',
    inputs: ['PageSize:integer', 'Page:integer', 'PageToken'],
    answer({ PageToken, Page = '0' }, _response, url) {
      const { items, cursor } = byCursor(PageToken);
      const next_page_uri = cursor
        ? `${new URL(url).pathname}?Page=${+Page + 1}&PageToken=${escaped(cursor)}`
        : null;
      return { messages: items, page: +Page, first_page_uri: '/first?Page=0', next_page_uri };
    },
  },
  {
    vendor: 'PayPal and FHIR (links with rel)',
    inputs: [],
    answer({ at = '0' }, _response, url) {
      const { items, next } = from(+at);
      return {
        plans: items,
        links: [{ rel: 'self', href: url }, ...(next ? [{ rel: 'next', href: `${url}?at=${next}` }] : [])],
      };
    },
  },
  {
    vendor: 'Asana',
    inputs: ['limit:integer', 'offset:string:Offset token. An offset to the next page returned by the API.'],
    answer({ offset }) {
      const { items, cursor } = byCursor(offset);
      return {
        data: items,
        next_page: cursor ? { offset: cursor, path: `/tasks?offset=${escaped(cursor)}` } : null,
      };
    },
  },
  {
    vendor: 'Slack',
    inputs: ['cursor', 'limit:integer'],
    answer({ cursor: given }) {
      const { items, cursor = '' } = byCursor(given);
      return {
        ok: true,
        channels: items,
        response_metadata: { next_cursor: cursor, warnings: ['superfluous_charset'] },
      };
    },
  },
  {
    vendor: 'Kubernetes',
    inputs: ['continue', 'limit:integer', 'resourceVersion'],
    answer(given) {
      const { items, cursor } = byCursor(given.continue);
      return { kind: 'PodList', metadata: { resourceVersion: '7', continue: cursor }, items };
    },
  },
  {
    vendor: 'Google',
    inputs: ['pageToken', 'syncToken', 'maxResults:integer'],
    answer({ pageToken }) {
      const { items, cursor } = byCursor(pageToken);
      const reminders = [{ method: 'popup' }];
      return {
        defaultReminders: reminders,
        nextPageToken: cursor,
        nextSyncToken: cursor ? undefined : 'sync',
        items,
      };
    },
  },
  {
    vendor: 'AWS Lambda',
    inputs: ['Marker', 'MaxItems:integer'],
    answer: ({ Marker }) => ({
      Functions: byCursor(Marker).items,
      NextMarker: byCursor(Marker).cursor ?? null,
    }),
  },
  {
    vendor: 'Airtable',
    inputs: ['offset', 'pageSize:integer'],
    answer: ({ offset }) => ({ records: byCursor(offset).items, offset: byCursor(offset).cursor }),
  },
  {
    vendor: 'HubSpot',
    inputs: ['after', 'limit:integer'],
    answer(given) {
      const { items, next } = from(Number(given.after ?? 0));
      return { results: items, paging: next && { next: { after: String(next) } } };
    },
  },
  {
    vendor: 'Square',
    inputs: ['cursor'],
    answer: ({ cursor }) => ({ gift_cards: byCursor(cursor).items, cursor: byCursor(cursor).cursor }),
  },
  {
    vendor: 'Relay connections',
    inputs: ['first:integer', 'after', 'before'],
    answer(given) {
      const at = placeOf(given.after);
      const { items, more } = from(at);
      return {
        nodes: items,
        pageInfo: { startCursor: token(at), endCursor: token(at + SIZE), hasNextPage: more },
      };
    },
  },
  {
    vendor: 'X (Twitter)',
    inputs: ['pagination_token', 'max_results:integer', 'since_id', 'until_id'],
    answer({ pagination_token }) {
      const { items, cursor } = byCursor(pagination_token);
      return {
        data: items,
        meta: { result_count: items.length, previous_token: 'back', next_token: cursor },
      };
    },
  },
  {
    vendor: 'a cursor in a header',
    inputs: ['cursor'],
    answer(given, response) {
      const { items, cursor } = byCursor(given.cursor);
      if (cursor) response.setHeader('x-next-cursor', cursor);
      return items;
    },
  },
  {
    vendor: 'Notion',
    inBody: true,
    inputs: ['query', 'start_cursor', 'page_size:integer'],
    args: { body: { query: 'plans' } },
    answer({ start_cursor, query }) {
      const { items, cursor = null, more } = byCursor(start_cursor);
      return { object: 'list', results: query === 'plans' ? items : [], next_cursor: cursor, has_more: more };
    },
  },
  {
    vendor: 'DynamoDB',
    inBody: true,
    inputs: ['ExclusiveStartKey:object', 'Limit:integer'],
    args: { body: { Limit: 5 } },
    answer({ ExclusiveStartKey }) {
      const { items, next } = from(Number(Object(ExclusiveStartKey).id?.N ?? 0));
      return { Items: items, Count: items.length, LastEvaluatedKey: next && { id: { N: String(next) } } };
    },
  },
  {
    vendor: 'Elasticsearch',
    inBody: true,
    inputs: ['from:integer', 'size:integer'],
    args: { body: { size: 5 } },
    answer: (given) => ({
      _shards: { total: 1 },
      hits: { total: { value: total, relation: 'eq' }, hits: from(Number(given.from ?? 0)).items },
    }),
  },
  {
    vendor: 'Stripe',
    inputs: [
      'ending_before',
      'limit:integer',
      'starting_after:string:A cursor for use in pagination. It is an object ID.',
    ],
    items: NEWEST_FIRST,
    answer({ starting_after }) {
      const { items, more } = after(starting_after, NEWEST_FIRST);
      return { object: 'list', url: '/v1/customers', has_more: more, data: items };
    },
  },
  {
    vendor: 'Discord',
    inputs: ['before', 'after', 'limit:integer'],
    items: NEWEST_FIRST,
    answer: ({ before }) => after(before, NEWEST_FIRST).items,
  },
  {
    vendor: 'Twitter 1.1, whose max_id is inclusive',
    inputs: ['since_id', 'max_id', 'count:integer'],
    items: NEWEST_FIRST,
    answer: ({ max_id = '999' }) => NEWEST_FIRST.filter(({ id }) => id <= +max_id).slice(0, SIZE),
  },
  {
    vendor: 'OpenStack',
    inputs: ['limit:integer', 'marker:string:The ID of the last-seen item.'],
    answer: ({ marker }) => ({ servers: after(marker).items }),
  },
  {
    vendor: 'Jira',
    inputs: ['startAt:integer', 'maxResults:integer'],
    args: { query: { maxResults: 100 } },
    answer: ({ startAt = '0' }) => ({
      startAt: +startAt,
      maxResults: SIZE,
      total,
      issues: from(+startAt).items,
    }),
  },
  {
    vendor: 'Bitbucket Server',
    inputs: ['start:integer', 'limit:integer'],
    answer({ start = '0' }) {
      const { items, next, more } = from(+start);
      return { size: items.length, start: +start, isLastPage: !more, nextPageStart: next, values: items };
    },
  },
  {
    vendor: 'SCIM, whose index begins at 1',
    inputs: ['startIndex:integer', 'count:integer'],
    answer: ({ startIndex = '1' }) => ({
      schemas: ['urn:ietf:params:scim:api:messages:2.0:ListResponse'],
      totalResults: total,
      startIndex: +startIndex,
      Resources: from(+startIndex - 1).items,
    }),
  },
  {
    vendor: 'Attio, with no total',
    inputs: ['limit:integer', 'offset:integer'],
    args: { query: { limit: 50 } },
    answer: ({ offset = '0' }) => ({ data: from(+offset).items }),
  },
  {
    vendor: 'Keycloak',
    inputs: ['first:integer', 'max:integer'],
    answer: ({ first = '0' }) => from(+first).items,
  },
  {
    vendor: 'Spring Data, whose pages begin at 0',
    inputs: ['page:integer', 'size:integer'],
    answer({ page = '0' }) {
      const { items, more } = byPage(page, 0);
      return {
        content: items,
        number: +page,
        totalElements: total,
        totalPages: 5,
        last: !more,
        sort: [{ property: 'id' }],
      };
    },
  },
  {
    vendor: 'Cloudflare',
    inputs: ['page:integer', 'per_page:integer'],
    answer({ page = '1' }) {
      const { items } = byPage(page);
      return {
        success: true,
        errors: [],
        messages: [],
        result: items,
        result_info: { page: +page, count: items.length, total_count: total },
      };
    },
  },
  { vendor: 'a bare page number', inputs: ['page:integer'], answer: ({ page }) => byPage(page).items },
  {
    vendor: 'x-speakeasy-pagination',
    inputs: ['onward'],
    more: {
      'x-speakeasy-pagination': {
        type: 'cursor',
        inputs: [{ name: 'onward', in: 'parameters', type: 'cursor' }],
        outputs: { nextCursor: '$.found[-1].id' },
      },
    },
    answer: ({ onward }) => ({ found: after(onward).items }),
  },
  {
    vendor: 'x-fern-pagination',
    inputs: ['place'],
    more: {
      'x-fern-pagination': {
        cursor: '$request.place',
        next_cursor: '$response.at.then',
        results: '$response.found',
      },
    },
    answer: ({ place }) => ({
      data: [{ decoy: 1 }],
      found: byCursor(place).items,
      at: { then: byCursor(place).cursor },
    }),
  },
];

/** The path item of a style, or of any list with such inputs. */
export function pathItemOf({ inputs, inBody, more }: Pick<Style, 'inputs' | 'inBody' | 'more'>) {
  const fields = inputs.map((input) => {
    const [name, type = 'string', description] = input.split(':');
    return { name, in: 'query', description, schema: { type } };
  });
  const properties = Object.fromEntries(fields.map(({ name, schema }) => [name, schema]));
  const requestBody = { content: { 'application/json': { schema: { type: 'object', properties } } } };
  const operation = { responses: { 200: { description: 'OK' } }, ...more };
  return inBody ? { post: { ...operation, requestBody } } : { get: { ...operation, parameters: fields } };
}
