// The host of the benchmark of interfaces. The query value `count` says how many items a list has.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { announce } from '../calls/announce.js';

const PER_PAGE = 100;
const titles = new Map<number, string>();
const taskOf = (id: number) => ({
  id,
  title: titles.get(id) ?? `Task ${id}`,
  status: 'todo',
  tags: ['a', 'b'],
});
const listOf = (count: number, item: (id: number) => object, first = 0) =>
  Array.from({ length: count }, (_, at) => item(first + at));

announce(
  createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://host');
    const [, resource, id] = pathname.split('/');
    const [count, page] = [Number(searchParams.get('count')), Number(searchParams.get('page') ?? 1)];
    const body = await text(request);
    const answer = (value: object) =>
      response.setHeader('content-type', 'application/json').end(JSON.stringify(value));

    if (request.method === 'POST') return answer({ id: 1 });
    if (request.method === 'PATCH') titles.set(Number(id), JSON.parse(body).title);
    if (id) return answer(taskOf(Number(id)));
    if (resource === 'tasks') return answer(listOf(count, taskOf));
    if (resource === 'accounts')
      return answer(listOf(count, (id) => ({ id, password: `correct-horse-${id}` })));
    if (page * PER_PAGE < count)
      response.setHeader('link', `<${pathname}?count=${count}&page=${page + 1}>; rel="next"`);
    answer(listOf(PER_PAGE, taskOf, (page - 1) * PER_PAGE));
  }),
);
