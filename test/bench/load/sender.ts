// A thread of its own, so that sending a load does not delay the reads that are timed beside it.
import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { parentPort, workerData } from 'node:worker_threads';

export interface Load {
  url: string;
  /** They take turns. */
  tokens: string[];
  count: number;
  /** The request is `head`, `middle` and `tail`, with each `#` in the head replaced by the request's number. */
  head: string;
  middle: Uint8Array;
  tail: string;
}

const { url, tokens, count, head, middle, tail } = workerData as Load;

async function send(index: number): Promise<string> {
  const start = head.replaceAll('#', String(index));
  const headers = {
    authorization: `Bearer ${tokens[index % tokens.length]}`,
    'content-type': 'application/json',
    accept: 'application/json',
    'content-length': start.length + middle.length + tail.length,
  };
  const call = request(url, { method: 'POST', headers });
  call.write(start);
  call.write(middle);
  const [response] = await once(call.end(tail), 'response');
  const { result } = (await json(response)) as { result?: { ok?: boolean; isError?: boolean } };
  return result?.ok === false || result?.isError ? 'failed' : String(response.statusCode);
}

parentPort!.postMessage(await Promise.all(Array.from({ length: count }, (_, index) => send(index))));
