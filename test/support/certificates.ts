import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from './database.js';
import { built } from './processes.js';

export type Certificates = ReturnType<typeof makeCertificates>;

/** A private CA, with a server certificate for loopback and a client certificate that Kubernetes takes for an admin's. */
export function makeCertificates() {
  const folder = temporaryFolder();
  const printed = execFileSync(process.execPath, [built('test/support/issue-certificates.ts')]);
  const { root, server, client } = JSON.parse(printed.toString());

  const save = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  return {
    /** The options of `https.createServer`. */
    server: { ca: root.cert, cert: server.cert, key: server.private },
    serverFiles: { certFile: save('server.crt', server.cert), keyFile: save('server.key', server.private) },
    /** The `tls` of a host's settings. */
    tls: {
      caFile: save('ca.crt', root.cert),
      certFile: save('client.crt', client.cert),
      keyFile: save('client.key', client.private),
    },
  };
}
