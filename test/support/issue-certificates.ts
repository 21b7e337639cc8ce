// Prints new certificates as JSON. It is a program of its own because its library cannot load in Jest's sandbox.
import { generate } from 'selfsigned';

const common = { keyType: 'ec', algorithm: 'sha256', notBeforeDate: new Date(Date.now() - 60_000) } as const;
const root = await generate([{ name: 'commonName', value: 'Test CA' }], {
  ...common,
  extensions: [
    { name: 'basicConstraints', cA: true, critical: true },
    { name: 'keyUsage', keyCertSign: true, critical: true },
  ],
});
const ca = { key: root.private, cert: root.cert };
const altNames = [
  { type: 2, value: 'localhost' },
  { type: 7, ip: '127.0.0.1' },
] as const;
const server = await generate([{ name: 'commonName', value: 'localhost' }], {
  ...common,
  ca,
  extensions: [{ name: 'subjectAltName', altNames: [...altNames] }],
});
const admin = [
  { name: 'commonName', value: 'agent' },
  { name: 'organizationName', value: 'system:masters' },
];
const client = await generate(admin, {
  ...common,
  ca,
  extensions: [{ name: 'extKeyUsage', clientAuth: true }],
});

console.log(JSON.stringify({ root, server, client }));
