import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, ServerHostKeyAlgorithm } from 'ssh2';
import { workspaceUnavailable, workspaceUnusable } from '../workspace-fault.js';
import { fingerprintOf, keyTypeOf, type SshBinding } from './ssh-binding.js';

const ALGORITHMS_BY_KEY_TYPE = new Map<string, ServerHostKeyAlgorithm[]>([
  ['ssh-ed25519', ['ssh-ed25519']],
  ['ecdsa-sha2-nistp256', ['ecdsa-sha2-nistp256']],
  ['ecdsa-sha2-nistp384', ['ecdsa-sha2-nistp384']],
  ['ecdsa-sha2-nistp521', ['ecdsa-sha2-nistp521']],
  ['ssh-rsa', ['rsa-sha2-512', 'rsa-sha2-256']],
]);
const FIRST_PAUSE_MS = 100;
const MAX_ATTEMPTS = 10;

type Attempt =
  | { client: Client }
  | { wrongKeyType: string | undefined }
  | { asksForMore: true }
  | { error: Error & { level?: string; code?: string } };

/** Signs in, once the server has shown a pinned key. */
export async function connect(binding: SshBinding, timeoutMs: number): Promise<Client> {
  const deadline = performance.now() + timeoutMs;
  const keyTypes = new Set(
    binding.hostKeys.flatMap(({ keyType }) => keyType ?? [...ALGORITHMS_BY_KEY_TYPE.keys()]),
  );
  for (let tries = 1; tries <= MAX_ATTEMPTS && performance.now() < deadline; tries++) {
    const attempt = await attemptToConnect(binding, [...keyTypes], Math.ceil(deadline - performance.now()));
    if ('client' in attempt) return attempt.client;
    if ('wrongKeyType' in attempt) {
      // A server has several keys and shows one. A bare fingerprint may be that of another.
      if (keyTypes.delete(attempt.wrongKeyType ?? '') && keyTypes.size > 0) continue;
      throw wrongHostKey();
    }
    if ('asksForMore' in attempt) {
      throw workspaceUnusable(
        'The SSH server asks for more than a password, such as a one-time code or a new password. ' +
          'An admin must bind a key or an account that needs neither.',
      );
    }
    const { level, code, message } = attempt.error;
    if (message.includes('no matching host key')) throw wrongHostKey();
    if (level === 'client-authentication') {
      throw workspaceUnusable(
        "The SSH server refused the workspace's user or credential. An admin must correct the binding.",
      );
    }
    // A busy sshd turns newcomers away at random (MaxStartups). Nothing has run yet, so trying again is safe.
    const wasTurnedAway = code === 'ECONNRESET' || code === 'EPIPE' || level === 'protocol';
    if (!wasTurnedAway) break;
    await sleep(
      Math.min(
        FIRST_PAUSE_MS * 1.6 ** tries * (0.5 + Math.random()),
        Math.max(0, deadline - performance.now()),
      ),
    );
  }
  throw workspaceUnavailable("The workspace's SSH server could not be reached.");
}

function wrongHostKey(): Error {
  return workspaceUnusable(
    "The SSH server's host key is not the pinned one, so nothing was sent to it. An admin must check the binding's hostKey.",
  );
}

async function attemptToConnect(
  binding: SshBinding,
  keyTypes: string[],
  timeoutMs: number,
): Promise<Attempt> {
  const { host, port, username, privateKey, passphrase, password, hostKeys } = binding;
  const { default: ssh2 } = await import('ssh2');
  const client = new ssh2.Client();
  const attempt = await new Promise<Attempt>((resolve) => {
    // The error listener stays, since an error after the handshake would otherwise end the process.
    client.on('error', (error) => resolve({ error }));
    client.on('close', () => resolve({ error: Object.assign(new Error('Closed'), { code: 'ECONNRESET' }) }));
    client.on('ready', () => resolve({ client }));
    let hasGivenPassword = false;
    client.on('keyboard-interactive', (_name, _instructions, _language, prompts, answer) => {
      // A round with no prompts is only a message.
      if (prompts.length === 0) return answer([]);
      if (hasGivenPassword || prompts.length > 1 || prompts[0]!.echo) return resolve({ asksForMore: true });
      hasGivenPassword = true;
      answer([password!]);
    });
    client.connect({
      ...{ host, port, username, privateKey, passphrase, password },
      // A server that uses PAM may take a password only in this way.
      tryKeyboard: password !== undefined,
      readyTimeout: timeoutMs,
      algorithms: { serverHostKey: keyTypes.flatMap((keyType) => ALGORITHMS_BY_KEY_TYPE.get(keyType) ?? []) },
      hostVerifier: (key: Buffer) => {
        const isPinned = hostKeys.some(({ fingerprint }) => fingerprint === fingerprintOf(key));
        if (!isPinned) resolve({ wrongKeyType: keyTypeOf(key) });
        return isPinned;
      },
    });
    client.setNoDelay(true);
  });
  if (!('client' in attempt)) client.destroy();
  return attempt;
}
