import { type JSONRPCErrorResponse, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { MalformedJson, type Problem, problemBody } from '../platform/index.js';

/** The answer to a message that never reached a handler. JSON-RPC gives it a `null` id where none could be read. */
export function refusalOf(problem: Problem, id: unknown = null): JSONRPCErrorResponse {
  const code =
    problem instanceof MalformedJson ? ProtocolErrorCode.ParseError : ProtocolErrorCode.InvalidRequest;
  const error = { code, message: problem.detail, data: problemBody(problem) };
  return {
    jsonrpc: '2.0',
    id: (typeof id === 'string' || typeof id === 'number' ? id : null) as string,
    error,
  };
}
