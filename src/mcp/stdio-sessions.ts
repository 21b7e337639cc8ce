import { once } from 'node:events';
import type { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { Inject, Injectable, Logger } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { describeError, Shutdown } from '../platform/index.js';
import { Admission, type Binding, type RunLease, RunLeases, Runs, RunTokens } from '../runs/index.js';
import { KeylessCalls } from './keyless-calls.js';
import { McpServers } from './mcp-servers.js';
import { StdioTransport } from './stdio-transport.js';
import { ToolChanges } from './tool-changes.js';

export interface StdioSession {
  /** Settles when the client has gone, its writes are recorded and its run has ended. */
  ended: Promise<void>;
  hangUp(): Promise<void>;
}

/** Serves one client on standard input and output, as a run of its own. */
@Injectable()
export class StdioSessions {
  private readonly logger = new Logger('MCP');

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly admission: Admission,
    private readonly keylessCalls: KeylessCalls,
    private readonly leases: RunLeases,
    private readonly runs: Runs,
    private readonly servers: McpServers,
    private readonly shutdown: Shutdown,
    private readonly tokens: RunTokens,
    private readonly toolChanges: ToolChanges,
  ) {}

  async open(binding: Binding): Promise<StdioSession> {
    const { runId, runToken, warning } = await this.admission.admit(binding);
    if (warning) this.logger.warn(warning);
    const claims = this.tokens.verify(runToken);
    const lease = this.leases.hold(runId);

    const transport = new StdioTransport(process.stdin, process.stdout, this.settings.limits);
    const closed = once(transport.closing.signal, 'abort');
    let server: Server | undefined;
    const makeServer = async (): Promise<Server> => {
      const isFirst = !server;
      server = await this.servers.forStdio({
        claims,
        whenAnswered: (request) => transport.whenAnswered(request),
      });
      server.registerCapabilities({ tools: { listChanged: true } });
      if (isFirst)
        this.toolChanges.watch(claims, () => server?.sendToolListChanged(), transport.closing.signal);
      return server;
    };
    const connection = serveStdio(makeServer, {
      transport,
      onerror: (error) => this.logger.warn({ message: 'A message was dropped', ...describeError(error) }),
    });
    const serve = transport.onmessage!;
    transport.onmessage = underLease(lease, (message) => {
      void this.keylessCalls.notice(claims, message);
      serve(message);
    });
    this.logger.log({ message: 'Serving MCP on standard input and output', runId });
    return { ended: closed.then(() => this.end(runId, lease)), hangUp: () => connection.close() };
  }

  private async end(runId: string, lease: RunLease): Promise<void> {
    // A write that is still reading its response needs the run's authority to finish.
    await this.shutdown.drained();
    lease.end();
    await this.runs.end(runId, 'stopped').catch((error: unknown) => {
      this.logger.warn({ message: 'The run could not be ended', runId, ...describeError(error) });
    });
  }
}

/** After the machine has slept, messages wait, in their order, until the run is active again. */
function underLease<Message>(lease: RunLease, serve: (message: Message) => void): (message: Message) => void {
  let reviving: Promise<void> | undefined;
  return (message) => {
    reviving ??= lease.revive()?.then(() => void (reviving = undefined));
    if (reviving) void reviving.then(() => serve(message));
    else serve(message);
  };
}
