import http from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';

// A host may close an idle connection just as it is reused, which would make a healthy write unknown.
// Common servers wait two seconds or more, so ours are retired first.
const POOL = { keepAlive: true, timeout: 1000 };

/** Keep-alive connections to the hosts. */
export class Connections {
  private readonly plain = new http.Agent(POOL);
  private readonly secure = new https.Agent(POOL);

  /** The path and query go out exactly as `url` has them. */
  request(method: string, url: string, headers: http.OutgoingHttpHeaders): http.ClientRequest {
    const [, origin, target] = /^(https?:\/\/[^/?#]+)([^#]*)/i.exec(url) ?? [];
    const { protocol, hostname, port } = urlToHttpOptions(new URL(origin ?? ''));
    const path = target!.startsWith('/') ? target : `/${target}`;
    const options = { method, hostname, port, path, headers };
    return protocol === 'https:'
      ? https.request({ ...options, agent: this.secure })
      : http.request({ ...options, agent: this.plain });
  }

  close(): void {
    this.plain.destroy();
    this.secure.destroy();
  }
}
