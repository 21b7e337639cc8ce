import { X509Certificate } from 'node:crypto';
import dns from 'node:dns';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { TLSSocket } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { DEFAULT_LIMITS, resolveCatalogSettings } from '../../config/index.js';
import { DocumentFetcher, HttpClient, withAdapters } from '../../src/hosts/index.js';
import { makeCertificates } from '../support/certificates.js';
import {
  type Hatchway,
  startHatchway,
  startHost,
  startProcess,
  temporaryFolder,
  type TestHost,
} from '../support/index.js';
import { create, forget, LIST, OPERATIONS } from '../support/service.js';
import { startProxy, type TestProxy } from './proxy.js';

const { server: serverTls, tls } = makeCertificates();
const { caFile } = tls;
const ENV = { TOKEN: 'token-Zk81Lq', PROXY_LOGIN: 'me:proxy-password' };
const LOGIN = `Basic ${btoa(ENV.PROXY_LOGIN)}`;
const auth = { type: 'bearer', tokenEnv: 'TOKEN' };

let plain: TestHost, secure: TestHost, mutual: TestHost;
let proxy: TestProxy, secureProxy: TestProxy;
let hatchway: Hatchway;

beforeAll(async () => {
  plain = await startHost(OPERATIONS);
  secure = await startHost(OPERATIONS, undefined, serverTls);
  mutual = await startHost(OPERATIONS, undefined, { ...serverTls, requestCert: true });
  [proxy, secureProxy] = [await startProxy(), await startProxy(serverTls)];
  const proxied = { proxy: proxy.url, proxyAuthEnv: 'PROXY_LOGIN', auth };
  const hosts = {
    plain: plain.settings,
    patient: { ...plain.settings, timeoutSeconds: 30 },
    ruled: { ...plain.settings, rules: [{ match: 'POST /items', timeoutSeconds: 30 }] },
    untrusted: secure.settings,
    trusted: { ...secure.settings, tls: { caFile } },
    anonymous: { ...mutual.settings, tls: { caFile } },
    certified: { ...mutual.settings, tls },
    forwarded: { ...plain.settings, ...proxied },
    tunnelled: { ...mutual.settings, ...proxied, tls },
    twiceSecure: { ...mutual.settings, ...proxied, tls, proxy: secureProxy.url },
    tunnelledUntrusted: { ...secure.settings, ...proxied },
  };
  hatchway = await startHatchway({
    hosts: Object.entries(hosts).map(([name, settings]) => ({ ...settings, name })),
    env: ENV,
  });
});
beforeEach(() => {
  for (const host of [plain, secure, mutual]) forget(host);
  hatchway.settings.limits.stallMs = DEFAULT_LIMITS.stallMs;
});
afterAll(() =>
  Promise.all([hatchway, plain, secure, mutual, proxy, secureProxy].map((part) => part.close())),
);

const call = async (host: string, args: object = create()) =>
  (await hatchway.admit()).result('call_api', { ...args, host });
const hostOf = (settings: object, env = {}) => {
  const values = { hosts: [{ name: 'api', ...settings }] };
  return withAdapters(resolveCatalogSettings({ values, source: 'test', directory: '.' }, env), [])[0];
};

describe('TLS', () => {
  it('trusts a private CA for the host that names it, and tells any other the setting', async () => {
    expect((await call('trusted')).ok).toBe(true);
    const refused = await call('untrusted');
    expect(refused).toMatchObject({ outcome: 'not_sent', guidance: expect.stringContaining('tls.caFile') });
    expect(refused.guidance).not.toMatch(/can be repeated/);
    expect(secure.requests).toHaveLength(1);
  });

  it('presents a client certificate, and knows that a write without one was not sent', async () => {
    mutual.handler = (_request, response) => (response.socket as TLSSocket).getPeerCertificate().subject;
    expect((await call('certified')).data.CN).toBe('agent');
    expect(await call('anonymous')).toMatchObject({
      outcome: 'not_sent',
      guidance: expect.stringContaining('tls.certFile'),
    });
    expect(mutual.requests).toHaveLength(1);
  });

  it('reads certificates and keys as people save them, and refuses a wrong file by name', () => {
    const file = (content: string | Buffer) => {
      const path = join(temporaryFolder(), 'saved');
      writeFileSync(path, content);
      return path;
    };
    const [ca, cert, key] = [caFile, tls.certFile, tls.keyFile].map((path) => readFileSync(path, 'utf8'));
    const windows = (text: string) => file(`\ufeff${text.replaceAll('\n', '\r\n')}`);
    const both = file(`Bag Attributes\n${key}\n\n${cert}`);
    const clean = hostOf({ ...plain.settings, tls }).tls;
    for (const saved of [
      { caFile: windows(ca), certFile: windows(cert), keyFile: windows(key) },
      { caFile: file(new X509Certificate(ca).raw), certFile: both, keyFile: both },
    ]) {
      expect(hostOf({ ...plain.settings, tls: saved }).tls).toEqual(clean);
    }
    const faultOf = (wrong: object) => hostOf({ ...plain.settings, tls: { ...tls, ...wrong } }).incomplete;
    expect(faultOf({ caFile: tls.keyFile })).toMatch(/tls.caFile is not a certificate/);
    expect(faultOf({ keyFile: caFile })).toMatch(/tls.keyFile is not a private key/);
    expect(faultOf({ keyFile: file(serverTls.key) })).toMatch(/tls.keyFile is not the key of/);
  });
});

describe('a proxy', () => {
  beforeEach(() => proxy.reset());
  const authority = ({ url }: TestHost) => new URL(url).host;
  // A new client has no open tunnel.
  const sendThroughTunnel = (request: object) =>
    new HttpClient({ limits: DEFAULT_LIMITS }).send({
      method: 'POST',
      url: `${secure.url}/items`,
      headers: {},
      via: hostOf({ ...secure.settings, proxy: proxy.url, tls }),
      ...request,
    });

  it('is given a plain request whole, with its login, which a host that echoes it cannot show', async () => {
    plain.handler = () => ({ echo: 'proxy-password' });
    expect((await call('forwarded')).data).toEqual({ echo: '[redacted]' });
    expect(proxy.seen).toEqual([{ line: `POST ${plain.url}/items`, login: LOGIN }]);
    expect(plain.requests[0].headers.host).toBe(authority(plain));
  });

  it.each(['tunnelled', 'twiceSecure'])('carries TLS in a tunnel for the host %s', async (name) => {
    const { seen } = name === 'tunnelled' ? proxy : secureProxy;
    expect((await call(name)).ok).toBe(true);
    expect(seen).toEqual([{ line: `CONNECT ${authority(mutual)}`, login: LOGIN }]);
    expect(mutual.requests[0].headers.authorization).toBe(`Bearer ${ENV.TOKEN}`);
    expect(mutual.requests[0].headers).not.toHaveProperty('proxy-authorization');
  });

  it('leaves a write not_sent when it refuses the tunnel, or when the host behind it is not trusted', async () => {
    expect((await call('tunnelledUntrusted')).guidance).toMatch(/tls.caFile/);
    proxy.onTunnel = () => 407;
    expect(await call('tunnelledUntrusted')).toMatchObject({
      outcome: 'not_sent',
      guidance: expect.stringMatching(/407.*proxyAuthEnv/),
    });
    expect(secure.requests).toEqual([]);
  });

  it('sends nothing when the tunnel never opens', async () => {
    proxy.onTunnel = () => new Promise(() => {});
    await expect(sendThroughTunnel({ stallMs: 50 })).rejects.toMatchObject({ mayHaveBeenSent: false });
  });

  it('sends nothing when the lease lapsed while the tunnel was being opened', async () => {
    let isHeld = true;
    proxy.onTunnel = () => void (isHeld = false);
    await expect(sendThroughTunnel({ mayLeave: () => isHeld })).rejects.toMatchObject({
      mayHaveBeenSent: false,
    });
    expect([proxy.seen.length, secure.requests]).toEqual([1, []]);
  });
});

describe('a document', () => {
  it("is fetched with the credential on the host's own origin, and without it after a redirect away", async () => {
    const away = await startHost([], () => ({}), {
      ...serverTls,
      requestCert: true,
      rejectUnauthorized: false,
    });
    let hasCertificate: boolean | undefined;
    away.handler = (_request, response) => ((hasCertificate = (response.socket as TLSSocket).authorized), {});
    mutual.handler = (_request, response) => response.writeHead(302, { location: `${away.url}/moved` }).end();
    const host = hostOf({ ...mutual.settings, tls, auth, headers: { 'X-Tenant': 'acme' } }, ENV);
    const { status, url } = await new DocumentFetcher(host, DEFAULT_LIMITS).get(`${mutual.url}/openapi`);
    await away.close();
    expect([status, url, hasCertificate]).toEqual([200, `${away.url}/moved`, false]);
    expect(mutual.requests[0].headers).toMatchObject({
      authorization: `Bearer ${ENV.TOKEN}`,
      'x-tenant': 'acme',
    });
    expect(JSON.stringify(away.requests[0].headers)).not.toMatch(/authorization|tenant/);
  });
});

describe('a healthy host', () => {
  it('may take as long as the timeoutSeconds of the host or of a rule, and the guidance for one without names that setting', async () => {
    hatchway.settings.limits.stallMs = 50;
    plain.handler = () => new Promise(() => {});
    expect((await call('ruled', LIST)).guidance).toMatch(/timeoutSeconds/);
    plain.handler = () => delay(200, {});
    expect([(await call('patient')).ok, (await call('ruled')).ok]).toEqual([true, true]);
  });

  it.each(['gzip', 'br', 'deflate'])('may mark an empty chunked 201 as %s', async (encoding) => {
    plain.handler = (_request, response) => {
      response.writeHead(201, { 'content-encoding': encoding }).flushHeaders();
      return response.end();
    };
    expect(await call('plain')).toMatchObject({ outcome: 'completed', status: 201, data: null });
  });

  it.each([1, 10])('may not end a gzip stream after %i bytes', async (length) => {
    plain.handler = (_request, response) =>
      response.writeHead(201, { 'content-encoding': 'gzip' }).end(gzipSync('{}').subarray(0, length));
    expect((await call('plain')).outcome).toBe('unknown');
  });

  it('may send 200 KiB of headers, and is told of the limit past it', async () => {
    const answerWith = (bytes: number) =>
      (plain.handler = (_request, response) =>
        response.writeHead(201, { 'x-debug': 'x'.repeat(bytes) }).end());
    answerWith(200 * 1024);
    expect((await call('plain')).outcome).toBe('completed');
    answerWith(300 * 1024);
    expect((await call('plain')).guidance).toMatch(/headers .* over 256 KiB/);
  });

  it('may have two addresses, and take a second to shake hands on the one that works', async () => {
    // A stopped server whose queue is full drops the first packet, which is sent again a second later.
    const server = startProcess([
      '-e',
      `const server = http.createServer((_, response) => response.end());
       server.listen({ port: 0, host: '127.0.0.1', backlog: 1 }, () => console.log('port ' + server.address().port))`,
    ]);
    const port = Number((await server.printed(/port (\d+)/))[1]);
    process.kill(server.pid, 'SIGSTOP');
    const queued = [1, 2].map(() => connect(port, '127.0.0.1').on('error', () => {}));
    await Promise.all(queued.map((socket) => once(socket, 'connect')));
    const addresses = [
      { address: '127.0.0.1', family: 4 },
      { address: '::1', family: 6 },
    ];
    const lookup = jest.spyOn(dns, 'lookup').mockImplementation(((_name, _options, done) => {
      done(null, addresses);
      setImmediate(() => process.kill(server.pid, 'SIGCONT'));
    }) as typeof dns.lookup);
    try {
      const request = { method: 'GET', url: `http://localhost:${port}/`, headers: {} };
      expect((await new HttpClient({ limits: DEFAULT_LIMITS }).send(request)).status).toBe(200);
      expect(lookup).toHaveBeenCalled();
    } finally {
      lookup.mockRestore();
      await server.kill();
    }
  });
});
