import { setTimeout as delay } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { eventually } from '../../support/index.js';
import type { Agent, Result } from '../agent.js';
import { NO_FAILOVER } from '../balancer.js';
import { creationOf, type Note } from '../host.js';
import type { Workload } from '../world.js';
import { exists } from './read.js';

const ERAS = ['legacy', { pin: '2026-07-28' }] as const;
const PATIENCE_MS = 120_000;
const ASK_AGAIN_MS = 200;

/**
 * An MCP client gives up on a write with no key while the host works on it, by cancelling or by hanging up.
 * The write then succeeds, and the model, which never heard so, asks again.
 */
export const cancelledWrite: Workload = {
  name: 'write over MCP',
  weight: 3,
  mustSee: ['MCP writes given up: cancel', 'MCP writes given up: hangUp', 'MCP writes asked again: replayed'],
  async step(agent, dice, id) {
    const { findings, host, history } = agent.world;
    const note: Note = { id, host: 'plain', fate: 'held' };
    const [era, how] = [dice.oneOf([...ERAS])!, dice.chance(50) ? 'cancel' : 'hangUp'] as const;
    const hold = host.hold(id);
    const first = await connect(agent, era);
    const isGivenUp = await Promise.race([
      hold.arrived.then(() => true),
      first.write(note).then(() => false),
    ]);
    if (isGivenUp) await first[how]();
    hold.release();
    history.add({ note, result: { outcome: 'unknown' } });

    if (isGivenUp) {
      agent.count(`MCP writes given up: ${how}`);
      const second = await connect(agent, era);
      const result = await askAgain(() => second.write(note));
      agent.count(
        `MCP writes asked again: ${result.replayed ? 'replayed' : (result.code ?? result.outcome)}`,
      );
      const isSentOnce = host.arrivals.get(id)!.length === 1;
      findings.check('No write is duplicated', isSentOnce, 'A retry over MCP was sent', { id, era, how });
      if (result.outcome === 'completed') history.add({ note, result });
      await second.hangUp();
    }
    await first.hangUp();
    await exists(agent, note);
  },
};

/** Asks until it gets a result, also when the process that was to give it has died. */
async function askAgain(write: () => Promise<Result>): Promise<Result> {
  const result = await write();
  if (!['call_in_progress', 'database_unavailable', 'no answer'].includes(result.code)) return result;
  await delay(ASK_AGAIN_MS);
  return askAgain(write);
}

/** The official client. Its requests go through the balancer, so a cancellation may reach another process. */
async function connect(agent: Agent, mode: (typeof ERAS)[number]) {
  const cancellation = new AbortController();
  let notice: Promise<boolean> | undefined;
  const noting: typeof fetch = (url, request) => {
    const replying = fetch(url, request);
    if (String(request?.body).includes('notifications/cancelled')) {
      notice = replying.then(({ ok }) => ok).catch(() => false);
    }
    return replying;
  };
  const client = await eventually(async () => {
    const headers = { authorization: `Bearer ${agent.run.token}`, ...NO_FAILOVER };
    const url = new URL('/mcp', agent.world.balancer.url);
    const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch: noting });
    const client = new Client({ name: 'soak', version: '1' }, { versionNegotiation: { mode } });
    return client.connect(transport).then(
      () => client,
      () => delay(ASK_AGAIN_MS, undefined),
    );
  }, PATIENCE_MS);

  async function hangUp() {
    await client.close();
    await agent.world.balancer.caughtUp();
  }

  return {
    async write(note: Note): Promise<Result> {
      agent.count('calls');
      const options = { signal: cancellation.signal, timeout: PATIENCE_MS };
      return client.callTool({ name: 'call_api', arguments: creationOf(note) }, options).then(
        ({ content }) => JSON.parse((content[0] as { text: string }).text),
        () => ({ code: 'no answer' }),
      );
    },
    /** The newer revision closes the request. The older one sends a notice, and hangs up if that is not taken. */
    async cancel() {
      cancellation.abort();
      await agent.world.balancer.caughtUp();
      if ((await notice) === false) await hangUp();
    },
    hangUp,
  };
}
