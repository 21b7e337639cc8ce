import type { ServerContext } from '@modelcontextprotocol/server';
import type { RunClaims } from '../runs/index.js';

/** A JSON-RPC request. Its signal is aborted when the client cancels or hangs up. */
export type McpRequest = Pick<ServerContext['mcpReq'], 'id' | 'signal'>;

/** The client of one stdio session, or of one HTTP request. */
export interface McpCaller {
  claims: RunClaims;
  /** Whether the answer to the request goes out whole while the client is still there. Ask before it is sent. */
  whenAnswered(request: McpRequest): Promise<boolean>;
}
