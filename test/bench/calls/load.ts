import autocannon from 'autocannon';

export const CONNECTIONS = 16;
let sent = 0;

export const read = () => '{"arguments":{"operationId":"GET /items"}}';
export const write = () =>
  `{"callId":"call-${++sent}","arguments":{"operationId":"POST /items","body":{"title":"Task ${sent}"}}}`;

export interface Load {
  url: string;
  /** The connections share these out. */
  tokens: string[];
  body: () => string;
  /** What each answer must hold, so that no failure is counted as a call. */
  expected?: string;
}

/** Calls a second, over `seconds` or over `amount` calls. */
export async function rateOf(
  load: Load,
  extent: { duration: number } | { amount: number; connections?: number },
): Promise<number> {
  const { url, tokens, body, expected = '"outcome":"completed"' } = load;
  let [connections, answered, wrong, lastAnswerAt] = [0, 0, '', 0];
  const onResponse = (_status: number, answer: string) => {
    answered++;
    lastAnswerAt = performance.now();
    if (!answer.includes(expected)) wrong = answer;
  };
  const startedAt = performance.now();
  const { errors } = await autocannon({
    url: `${url}/runner/v1/tools/call_api`,
    connections: CONNECTIONS,
    sampleInt: 100,
    ...extent,
    setupClient(client) {
      const authorization = `Bearer ${tokens[connections++ % tokens.length]}`;
      const headers = { authorization, 'content-type': 'application/json' };
      const setupRequest = (request: object) => ({ ...request, body: body() });
      client.setRequests([{ method: 'POST', headers, setupRequest, onResponse }]);
    },
  });
  if (errors > 0 || wrong) throw new Error(`${errors} connections failed. A wrong answer: ${wrong}`);
  return (answered * 1000) / (lastAnswerAt - startedAt);
}
