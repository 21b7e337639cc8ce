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

/** Whether one of `origins` is that of `target`. A leading `*.` stands for any subdomain, and not for the domain itself. */
export function isListedOrigin(origins: readonly string[], target: URL): boolean {
  return origins.some((origin) => {
    const listed = URL.parse(origin.replace('//*.', '//'));
    if (listed?.protocol !== target.protocol || listed.port !== target.port) return false;
    return origin.includes('*')
      ? target.hostname.endsWith(`.${listed.hostname}`)
      : target.hostname === listed.hostname;
  });
}
