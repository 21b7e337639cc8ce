import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { load } from 'js-yaml';
import { transform } from 'sucrase';
import { temporaryFolder } from '../../support/index.js';
import { useService } from '../../support/service.js';
import { bodyOf } from '../support.js';
import { openShop, SHOP_OPERATIONS } from './shop.js';

const scripts = ['first-set', 'second-set'].flatMap(
  (set) => load(readFileSync(`test/scripts/written/${set}.yaml`, 'utf8')) as { job: string; code: string }[],
);
const root = realpathSync(temporaryFolder());
// The model was told that the workspace has these folders.
for (const folder of ['backups', 'reports']) mkdirSync(join(root, folder));
const service = useService(
  ({ settings }) => ({
    hosts: [{ ...settings, rules: [{ match: 'POST /orders/search', read: true }] }],
    workspaces: { localRoots: [root] },
  }),
  SHOP_OPERATIONS,
);

/** Node has another clock, other random values and no artifacts, and its version 20 lacks some of the language. */
const NOT_IN_NODE =
  /Date\.now|new Date\(\)|random|api\.(save|call|items)|createH|\.groupBy|fromAsync|withResolvers|\.(values|keys|entries)\(\)\s*\.|\.(intersection|union|difference)\(/i;

const plain = (value: unknown) => JSON.parse(JSON.stringify(value ?? null));

/** What the script does in Node itself, where `api` is no more than the shop. */
async function runInNode(code: string) {
  const shop = openShop();
  const send = (method: string) => async (path: string, body?: object) => {
    const { status, data } = plain(shop.answer(method, path, plain(body ?? {})));
    if (status >= 400) throw Object.assign(new Error('Failed'), { result: { status, data } });
    return data ?? null;
  };
  const withQuery = (path: string, query = {}) =>
    `${path}${path.includes('?') ? '&' : '?'}${new URLSearchParams(query)}`;
  const api = {
    ...Object.fromEntries(
      ['POST', 'PUT', 'PATCH', 'DELETE'].map((method) => [method.toLowerCase(), send(method)]),
    ),
    get: (path: string, query?: object) => send('GET')(withQuery(path, query)),
    async all(path: string, query?: object) {
      const { data, next } = plain(shop.answer('GET', withQuery(path, query)));
      return next ? [...data, ...(await api.all(next))] : data;
    },
  };
  const body = transform(
    `async function script() {${code.replace(/^(\(async |main\(\))/m, 'return $&')}\n}`,
    {
      transforms: ['typescript'],
    },
  ).code;
  const silent = new Proxy({}, { get: () => () => {} });
  const value = await new Function('api', 'sleep', 'console', `${body}; return script()`)(api, sleep, silent);
  return { value: plain(value), records: plain(shop.records) };
}

it.each(scripts)('$job', async ({ code }) => {
  const shop = openShop();
  service.host.handler = (request, response) => {
    const { status, data, next } = shop.answer(request.method, request.url, bodyOf(request) ?? {});
    if (next) response.setHeader('link', `<${next}>; rel="next"`);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(data));
  };
  const runner = await service.hatchway.admit({ workspace: { type: 'local', root } });
  const result = await runner.result('run_script', { code });
  expect(result.message).toBeUndefined();
  expect(result.state).toBe('completed');

  if (NOT_IN_NODE.test(code)) return;
  const inNode = await runInNode(code);
  expect(plain(shop.records)).toEqual(inNode.records);
  const collectsInParallel = /Promise\./.test(code) && /\.push\(/.test(code);
  if (inNode.value !== null && !collectsInParallel) expect(result.value).toEqual(inNode.value);
});
