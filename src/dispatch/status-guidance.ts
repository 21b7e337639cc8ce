import type { HostResponse } from '../hosts/index.js';

// What a model should do about a status from 300 to 499.

export interface Circumstances {
  headers?: HostResponse['headers'];
  /** The host refused a token that Hatchway will replace for the next call. */
  isTokenRenewed?: boolean;
  /** Why a redirect was not followed. */
  notFollowed?: string;
  /** The answer comes from another origin, to which the host redirected. */
  isForeign?: boolean;
}

const RATE_LIMIT_HEADER = /^(retry-after|(x-)?rate-?limit(-.+)?)$/;
const REJECTIONS: Record<number, string> = {
  401: "The host did not accept this run's credential. Sending it again will not help; report it.",
  403: 'The host does not allow this for this agent. Do not work around it; report it.',
  404: 'The host found nothing there. Check the ids in pathParams, for instance with a list operation.',
  407: "A proxy asks for a login. Report it: an admin must check the host's proxy and proxyAuthEnv.",
  412: 'A condition of the request does not hold, so the resource may have changed. Read it again before you change it.',
};

export function rejectionGuidance(
  status: number,
  { headers = {}, isTokenRenewed, isForeign }: Circumstances,
): string {
  const limits = Object.entries(headers).filter(([name]) => RATE_LIMIT_HEADER.test(name));
  if (status === 429 || (status === 403 && isUsedUp(limits))) {
    const wait = limits.length > 0 ? 'as "headers" says' : 'a minute';
    return `The host is limiting requests. Wait ${wait}, then send it under a new call id.`;
  }
  if (isForeign && status !== 407) {
    return 'The host redirected to another server, which refused the request. Repeat the call once for a fresh address, then report it.';
  }
  if (status === 401 && isTokenRenewed) {
    return 'The host did not accept the token, which is now renewed. Repeat the call once more, under a new call id. If that fails too, report it.';
  }
  return (
    REJECTIONS[status] ??
    'The host refused the request. Correct it as "data" says, and send it under a new call id.'
  );
}

export function redirectGuidance(status: number, { notFollowed }: Circumstances, isWrite: boolean): string {
  if (isWrite) return 'The host answered with a redirect, which a write never follows.';
  if (status === 304) return 'The resource has not changed since the version that the request named.';
  return `The host answered with a redirect, which was not followed. ${notFollowed ?? ''}`.trimEnd();
}

/** Some hosts put these headers on every answer, so a count of requests that are left means another cause. */
function isUsedUp(limits: [string, string][]): boolean {
  if (limits.some(([name]) => name === 'retry-after')) return true;
  const counts = limits.flatMap(([name, value]) =>
    name.includes('remaining') ? value : (/\b(?:r|remaining)=(\d+)/.exec(value)?.[1] ?? []),
  );
  return counts.length > 0 ? counts.some((count) => parseFloat(count) <= 0) : limits.length > 0;
}
