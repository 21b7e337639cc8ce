import { inSlices } from '../platform/index.js';
import type { Effect } from '../tools/index.js';
import type { HostRequest } from './host-request.js';
import { fingerprint, formerFingerprint } from './request/index.js';

/** A write as its receipt knows it. */
export async function effectOf({
  operation,
  url,
  body,
  allowedModes,
  approval,
}: HostRequest): Promise<Effect> {
  const { id, host, method } = operation;
  return {
    apiOperationId: id,
    auditAction: 'runner.api_called',
    allowedModes,
    approval,
    write: {
      host,
      target: `${method} ${url}`,
      fingerprint: await inSlices(fingerprint(method, url, body)),
      formerFingerprint: () => formerFingerprint(method, url, body),
    },
  };
}
