import { gitea } from './gitea.js';
import { metered, plainly } from './jobs.js';
import { type Agent, startAgent } from './mcp.js';

const ISSUES = 300;
const STALE = 40;
const LIST_ISSUES = 'GET /repos/{owner}/{repo}/issues';
const CREATE_ISSUE = 'POST /repos/{owner}/{repo}/issues';
const EDIT_ISSUE = 'PATCH /repos/{owner}/{repo}/issues/{index}';

type Repository = { owner: string; repo: string };

describe('Gitea', () => {
  const server = gitea();
  const api = ({ owner, repo }: Repository, method: string, path: string, body?: object) =>
    server.api(method, `/repos/${owner}/${repo}${path}`, body);
  const countOf = async (repository: Repository, query: string) =>
    Number((await api(repository, 'GET', `/issues?limit=1&${query}`)).headers.get('x-total-count'));
  let agent: Agent;
  let pathParams: Repository;
  let labels: { bug: number; stale: number };
  /** Issues 1 to 200 were made before this, and every fifth of them is stale. So are some later ones. */
  let cutOff: string;
  const labelsOf = (n: number) => [n % 3 === 0 && labels.bug, n % 5 === 0 && labels.stale].filter(Boolean);

  beforeAll(async () => {
    [agent, pathParams] = await Promise.all([
      startAgent({ hosts: [server.settings] }, server.env),
      server.createRepository(),
    ]);
    const label = async (name: string) =>
      (await api(pathParams, 'POST', '/labels', { name, color: '#888888' })).body.id;
    labels = { bug: await label('bug'), stale: await label('stale') };
  });
  afterAll(() => agent.close());

  it('creates 300 issues', async () => {
    const { use, bytes } = metered(agent, 'Create 300 issues', 'one');
    // Gitea keeps times in whole seconds, so the pause parts the older issues from the newer.
    const code = `
      const pathParams = ${JSON.stringify(pathParams)};
      let cutOff;
      for (let n = 1; n <= ${ISSUES}; n++) {
        if (n === 201) await sleep(1000);
        const labels = [n % 3 === 0 && ${labels.bug}, n % 5 === 0 && ${labels.stale}].filter(Boolean);
        const { data } = await api.call({ operationId: "${CREATE_ISSUE}", pathParams, body: { title: "Issue " + n, labels } });
        if (n === 201) cutOff = data.created_at;
      }
      return cutOff;`;
    const result = await use('run_script', { code });
    cutOff = result.value;
    expect(result.counts).toEqual({ reads: 0, writes: ISSUES });
    expect(await countOf(pathParams, 'state=all')).toBe(ISSUES);
    expect(bytes()).toBeLessThan(2000);
  }, 240_000);

  it('counts them by label and author', async () => {
    const { use, bytes } = metered(agent, 'Count 300 issues', 'one');
    const code = `
      const counts = { labels: {}, authors: {} };
      const add = (tally, name) => (tally[name] = (tally[name] ?? 0) + 1);
      const list = { operationId: "${LIST_ISSUES}", pathParams: ${JSON.stringify(pathParams)}, query: { limit: 50 } };
      for await (const issue of api.items(list)) {
        add(counts.authors, issue.user.login);
        for (const label of issue.labels) add(counts.labels, label.name);
      }
      return counts;`;
    const { value } = await use('run_script', { code });
    expect(value).toEqual({ labels: { bug: 100, stale: 60 }, authors: { [server.user]: ISSUES } });
    expect(bytes()).toBeLessThan(2000);
  });

  it('closes the 40 stale issues that are older than a date', async () => {
    const { use, bytes } = metered(agent, 'Close 40 stale issues', 'one');
    const code = `
      const repo = ${JSON.stringify(pathParams)};
      const old = [];
      for await (const issue of api.items({ operationId: "${LIST_ISSUES}", pathParams: repo, query: { labels: "stale" } }))
        if (new Date(issue.created_at) < new Date("${cutOff}")) old.push(issue.number);
      for (const index of old)
        await api.call({ operationId: "${EDIT_ISSUE}", pathParams: { ...repo, index }, body: { state: "closed" } });
      return old;`;
    const { value } = await use('run_script', { code });
    const closed = (await api(pathParams, 'GET', '/issues?state=closed&limit=50')).body;
    const expected = Array.from({ length: STALE }, (_, at) => 200 - 5 * at);
    expect(
      [value, closed.map(({ number }) => number)].map((numbers) => numbers.toSorted((a, b) => b - a)),
    ).toEqual([expected, expected]);
    expect(bytes()).toBeLessThan(2000);
  });

  plainly(
    'does the same with plain calls',
    async () => {
      const list = (query: object) => ({
        operationId: LIST_ISSUES,
        pathParams,
        query: { limit: 50, state: 'all', ...query },
      });
      const counting = metered(agent, 'Count 300 issues', 'plain');
      for (let page = 1; page <= ISSUES / 50; page++)
        await counting.page(list({ page }), ['labels.name', 'user.login']);

      const closing = metered(agent, 'Close 40 stale issues', 'plain');
      for (const page of [1, 2]) {
        const { items } = await closing.page(list({ labels: 'stale', page }), ['number', 'created_at']);
        for (const { number: index } of items.filter(
          ({ created_at }) => new Date(created_at) < new Date(cutOff),
        ))
          await closing.use('call_api', {
            operationId: EDIT_ISSUE,
            pathParams: { ...pathParams, index },
            body: { state: 'closed' },
          });
      }

      const creating = metered(agent, 'Create 300 issues', 'plain');
      for (let n = 1; n <= ISSUES; n++)
        await creating.use('call_api', {
          operationId: CREATE_ISSUE,
          pathParams,
          body: { title: `Issue ${n}`, labels: labelsOf(n) },
        });
    },
    240_000,
  );
});
