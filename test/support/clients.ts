import { randomUUID } from 'node:crypto';

export const ADMIN_TOKEN = 'admin-token-for-tests';

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
  /** Parsed, if it is JSON. */
  body: ReturnType<typeof JSON.parse>;
}

/** A string or a Buffer is sent as it is, anything else as JSON. */
export async function send(
  url: string,
  token: string | undefined,
  method: string,
  body?: unknown,
): Promise<Reply> {
  const isRaw = typeof body === 'string' || Buffer.isBuffer(body);
  const response = await fetch(url, {
    method,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
    },
    body: isRaw ? (body as string) : JSON.stringify(body),
  });
  const { status, headers } = response;
  const text = await response.text();
  const isJson = text !== '' && /json/.test(headers.get('content-type') ?? '');
  return { status, headers, text, body: isJson ? JSON.parse(text) : undefined };
}

/** Speaks for one admitted run. */
export class Runner {
  constructor(
    readonly url: string,
    readonly runId: string,
    readonly token: string,
    readonly binding: { companyId: string; agentId: string; taskId: string },
  ) {}

  /** The same run, through another process. */
  at({ url }: { url: string }): Runner {
    return new Runner(url, this.runId, this.token, this.binding);
  }

  request(method: string, path: string, body?: unknown): Promise<Reply> {
    return send(this.url + path, this.token, method, body);
  }

  /** A new call id is made unless one is given; `null` sends none. */
  call(tool: string, args: unknown, callId: string | null = randomUUID()): Promise<Reply> {
    return this.request('POST', `/runner/v1/tools/${tool}`, { callId, arguments: args });
  }

  async result(tool: string, args: unknown, callId?: string | null): Promise<Reply['body']> {
    const { status, text, body } = await this.call(tool, args, callId);
    if (status !== 200) throw new Error(`${tool} answered ${status}: ${text}`);
    return body.result;
  }
}

/** Speaks for the admin of one process. */
export function adminOf(url: string, token = ADMIN_TOKEN) {
  const admin = (method: string, path: string, body?: unknown) => send(url + path, token, method, body);

  /** By default a run of `agent-1` at `acme`, on a task of its own. */
  async function admit(given: Record<string, unknown> = {}): Promise<Runner> {
    const binding = { companyId: 'acme', agentId: 'agent-1', taskId: randomUUID(), ...given };
    const { status, text, body } = await admin('POST', '/admin/v1/runs', binding);
    if (status !== 201) throw new Error(`Admission answered ${status}: ${text}`);
    return new Runner(url, body.runId, body.runToken, binding);
  }

  return { url, admin, admit };
}
