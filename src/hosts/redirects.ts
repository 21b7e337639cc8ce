import type { HostResponse } from './host-response.js';

const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** Where a response to a request for `url` redirects, if it does so to an HTTP address with no user name in it. */
export function redirectTarget(
  { status, headers: { location } }: HostResponse,
  url: string,
): URL | undefined {
  if (!REDIRECT_STATUSES.includes(status) || !location || !URL.canParse(location, url)) return undefined;
  const target = new URL(location, url);
  target.hash = '';
  return /^https?:$/.test(target.protocol) && !target.username && !target.password ? target : undefined;
}
