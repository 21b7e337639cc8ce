import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import type { AddressInfo } from 'node:net';
import ssh2, { type KeyboardAuthContext, type Prompt } from 'ssh2';
import type { Workspaces } from '../../src/workspaces/index.js';
import { createWorkspaces, scratchFolder, tooLarge } from './fixtures.js';
import { type Sshd, startSshd } from './sshd.js';

const root = scratchFolder();
let sshd: Sshd;
let workspaces: Workspaces;

const read = async (fields: object) =>
  String(await workspaces.read(await workspaces.admit(sshd.bind(root, fields)), 'file', 100, tooLarge));

beforeAll(async () => {
  [sshd, workspaces] = await Promise.all([startSshd(), createWorkspaces()]);
  fs.writeFileSync(`${root}/file`, 'text');
});

afterAll(async () => {
  await sshd.close();
  fs.rmSync(root, { recursive: true });
});

describe('a PKCS#8 key', () => {
  const pkcs8 = (key: KeyObject, passphrase?: string) =>
    key.export({ type: 'pkcs8', format: 'pem', ...(passphrase && { cipher: 'aes-256-cbc', passphrase }) });

  /** Made without Hatchway's conversion, so that a wrong one cannot agree with itself. */
  function authorizedLine(publicKey: KeyObject) {
    if (publicKey.asymmetricKeyType === 'ed25519') {
      const point = Buffer.from(publicKey.export({ format: 'jwk' }).x!, 'base64url');
      return `ssh-ed25519 ${Buffer.concat([Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20'), point]).toString('base64')}`;
    }
    fs.writeFileSync(`${root}/public.pem`, publicKey.export({ type: 'spki', format: 'pem' }));
    return String(execFileSync('ssh-keygen', ['-i', '-m', 'PKCS8', '-f', `${root}/public.pem`]));
  }

  test.each([
    ['RSA', () => generateKeyPairSync('rsa', { modulusLength: 2048 })],
    ['ECDSA', () => generateKeyPairSync('ec', { namedCurve: 'P-384' })],
    ['Ed25519', () => generateKeyPairSync('ed25519')],
  ])('of type %s signs in, plain or encrypted and with CRLF', async (_type, generate) => {
    const { publicKey, privateKey } = generate();
    sshd.authorize(authorizedLine(publicKey));
    expect(await read({ privateKey: pkcs8(privateKey) })).toBe('text');
    const encrypted = `\ufeff${pkcs8(privateKey, 'open sesame')}`.replaceAll('\n', '\r\n');
    expect(await read({ privateKey: encrypted, passphrase: 'open sesame' })).toBe('text');
  });

  const locked = pkcs8(generateKeyPairSync('ed25519').privateKey, 'open sesame');
  const onCurve = (namedCurve: string) => pkcs8(generateKeyPairSync('ec', { namedCurve }).privateKey);

  test.each([
    ['no passphrase', { privateKey: locked }, '"passphrase"'],
    ['a wrong passphrase', { privateKey: locked, passphrase: 'wrong' }, '"passphrase"'],
    ['a type that SSH lacks', { privateKey: pkcs8(generateKeyPairSync('x25519').privateKey) }, 'Ed25519'],
    ['a curve that SSH lacks', { privateKey: onCurve('secp256k1') }, 'NIST curve'],
  ])('with %s is refused at admission', async (_name, fields, detail) => {
    await expect(read(fields)).rejects.toMatchObject({
      status: 400,
      detail: expect.stringContaining(detail),
    });
  });
});

// OpenSSH asks through PAM, which needs the password of a real account. So these use the server of `ssh2`.
describe('a server that takes only keyboard-interactive', () => {
  const PASSWORD: Prompt = { prompt: 'Passwort: ', echo: false };
  let server: ssh2.Server;
  let rounds: Prompt[][];
  let answers: string[];

  async function ask(context: KeyboardAuthContext) {
    for (const prompts of rounds) {
      answers.push(...(await new Promise<string[]>((resolve) => context.prompt(prompts, resolve))));
    }
    if (answers.join() === 'hunter2') context.accept();
    else context.reject(['keyboard-interactive']);
  }

  function signIn(password: string, asked: Prompt[][]) {
    [rounds, answers] = [asked, []];
    return read({ port: (server.address() as AddressInfo).port, privateKey: null, password });
  }

  beforeAll(async () => {
    server = new ssh2.Server({ hostKeys: [sshd.text('ed25519')] }, (client) => {
      client.on('error', () => {});
      client.on('authentication', (context) =>
        context.method === 'keyboard-interactive' ? ask(context) : context.reject(['keyboard-interactive']),
      );
      client.on('session', (accept) =>
        accept().on('exec', (start, _reject, { command }) => {
          const channel = start();
          channel.write(execFileSync('sh', ['-c', command]));
          channel.exit(0);
          channel.end();
        }),
      );
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  afterAll(() => void server.close());

  test('gets the password, whatever its language and the messages around it', async () => {
    expect(await signIn('hunter2', [[], [PASSWORD], []])).toBe('text');
  });

  test('gets a wrong password once', async () => {
    await expect(signIn('wrong', [[PASSWORD]])).rejects.toMatchObject({ code: 'workspace_unusable' });
    expect(answers).toEqual(['wrong']);
  });

  test.each([
    ['a one-time code', [[PASSWORD], [{ prompt: 'Code: ', echo: false }]], ['hunter2']],
    ['a visible answer', [[{ prompt: 'Name: ', echo: true }]], []],
  ])('does not get the password in place of %s', async (_name, asked, expected) => {
    await expect(signIn('hunter2', asked)).rejects.toMatchObject({
      status: 422,
      detail: expect.stringContaining('more than a password'),
    });
    expect(answers).toEqual(expected);
  });
});
