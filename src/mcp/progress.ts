import type { ServerContext } from '@modelcontextprotocol/server';
import type { Clock } from '../platform/index.js';
import type { CallRequest } from '../tools/index.js';

const INTERVAL_MS = 250;

/** Passes a tool's progress on to a client that asked for it: a few times a second, and only as it rises. */
export function progressReporter({ mcpReq }: ServerContext, clock: Clock): CallRequest['onProgress'] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let last = { progress: -Infinity, at: -Infinity };
  return (progress, total) => {
    const now = clock.now();
    if (progress <= last.progress || now - last.at < INTERVAL_MS) return;
    last = { progress, at: now };
    // A client that has gone must not fail the call.
    mcpReq
      .notify({ method: 'notifications/progress', params: { progressToken, progress, total } })
      .catch(() => undefined);
  };
}
