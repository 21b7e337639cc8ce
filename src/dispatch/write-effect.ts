import type { Effect } from '../tools/index.js';
import type { HostRequest } from './host-request.js';
import { fingerprint, formerFingerprint } from './request/index.js';

/** A write as its receipt knows it. */
export function effectOf({ operation, url, body, allowedModes }: HostRequest): Effect {
  const { id, host, method } = operation;
  return {
    apiOperationId: id,
    auditAction: 'runner.api_called',
    allowedModes,
    write: {
      host,
      target: `${method} ${url}`,
      fingerprint: fingerprint(method, url, body),
      formerFingerprint: () => formerFingerprint(method, url, body),
    },
  };
}
