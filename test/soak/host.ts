import { once } from 'node:events';
import { get, type ServerResponse } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { startHost } from '../support/index.js';

/** How often the host treats a request in each way. */
export const FATES = {
  answered: 170,
  slow: 14,
  refused: 4,
  resetBefore: 3,
  resetAfter: 3,
  cutOff: 2,
  stalled: 2,
  failed: 2,
};

type Fate = keyof typeof FATES;

const SLOW_MS = 300;

export type SoakHost = Awaited<ReturnType<typeof startSoakHost>>;

/** A JSON array whose bytes follow from its id, so that any part of it can be checked. */
export function exportOf(id: string, rows: number) {
  return JSON.stringify(Array.from({ length: rows }, (_, row) => ({ row, text: id.padEnd(200, '.') })));
}

/** A host with no idempotency of its own. It keeps every write that arrives, and misbehaves as a request asks it to. */
export async function startSoakHost() {
  const arrivals = new Map<string, { key: string; applied: boolean }[]>();
  const isApplied = (id: string) => arrivals.get(id)?.some(({ applied }) => applied) ?? false;

  const host = await startHost(
    ['POST /notes', 'GET /notes/{id}', 'GET /exports/{id}'],
    (request, response) => {
      host.requests.length = 0;
      if (request.method === 'POST') {
        const note = JSON.parse(request.body.toString());
        const earlier = arrivals.get(note.id) ?? [];
        const fate: Fate = earlier.length === 0 ? note.fate : 'answered';
        const applied = fate !== 'refused' && fate !== 'resetBefore';
        arrivals.set(note.id, [...earlier, { key: String(request.headers['idempotency-key']), applied }]);
        return answer(response, fate, JSON.stringify({ id: note.id }));
      }
      const { pathname, searchParams } = new URL(request.url, host.url);
      const [, collection, id] = pathname.split('/');
      const body =
        collection === 'exports'
          ? exportOf(id, Number(searchParams.get('rows')))
          : JSON.stringify({ id, exists: isApplied(id) });
      return answer(response, searchParams.get('fate') as Fate, body);
    },
  );

  /** A request can wait to be accepted long after its sender gave up, and a read would overtake it. */
  const caughtUp = () =>
    once(
      get(`${host.url}/notes/none`, { agent: false }, (reply) => reply.resume()),
      'close',
    );

  const settings = { ...host.settings, idempotencyHeader: 'Idempotency-Key' };
  return { settings, arrivals, isApplied, caughtUp, close: host.close };
}

async function answer(response: ServerResponse, fate: Fate, body: string) {
  if (fate === 'resetBefore' || fate === 'resetAfter') return void response.socket?.resetAndDestroy();
  response.writeHead(fate === 'refused' ? 422 : fate === 'failed' ? 500 : 200, {
    'content-type': 'application/json',
  });
  // The faults below strike in mid-body, when a capture already holds its slot and its file.
  const half = Math.floor(body.length / 2);
  response.write(body.slice(0, half));
  if (fate === 'stalled') return;
  if (fate === 'slow' || fate === 'cutOff') await delay(SLOW_MS);
  if (fate === 'cutOff') response.destroy();
  else response.end(body.slice(half));
}
