import { readFileSync } from 'node:fs';
import { type Handler, type Runner, startHost } from '../support/index.js';

export type DocumentHost = Awaited<ReturnType<typeof startDocumentHost>>;

/** A host that serves its own document, in which a test can change the paths that have a GET. */
export async function startDocumentHost(name = 'api', paths = ['/items']) {
  const started = await startHost([], (request, response) =>
    (request.url === '/openapi.json' ? (host.onDocument ?? document) : host.onCall)(request, response),
  );
  const outline = JSON.parse(readFileSync(started.settings.openapi, 'utf8'));
  const get = { summary: 'Words of a private document', responses: { 200: { description: 'OK' } } };
  const document: Handler = () => ({
    ...outline,
    paths: Object.fromEntries(host.paths.map((path) => [path, { get }])),
  });
  const host = Object.assign(started, {
    paths,
    onDocument: undefined as Handler | undefined,
    onCall: (() => ({ done: true })) as Handler,
    settings: { name, openapi: `${started.url}/openapi.json`, baseUrl: started.url },
    fetches: () => started.requests.filter(({ url }) => url === '/openapi.json').length,
  });
  return host;
}

export const answering =
  (status: number, text = ''): Handler =>
  (_request, response) =>
    response.writeHead(status).end(text);

/** The host's status for a GET of this path, or the code of the refusal. */
export async function get(run: Runner, path: string, more: object = {}) {
  const { body } = await run.call('call_api', { operationId: `GET ${path}`, ...more });
  return body.code ?? body.result.status;
}
