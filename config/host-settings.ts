import { resolve } from 'node:path';
import type { Environment } from './environment.js';
import type { HostFile } from './settings-schema.js';
import type { HostAuth, HostSettings } from './settings.js';
import { StartError } from './start-error.js';

export interface HostSource {
  /** Named in messages. */
  source: string;
  /** Relative paths start here. */
  directory: string;
  /** Absent when only the documents are wanted, and no secret is read. */
  env?: Environment;
}

/** Makes paths absolute and reads each host's secrets from the environment. */
export function resolveHosts(hosts: HostFile[], { source, directory, env }: HostSource): HostSettings[] {
  return hosts.map((host, index) => {
    const where = `${source}: hosts[${index}]`;
    if (hosts.findIndex(({ name }) => name === host.name) !== index) {
      throw new StartError(`${where}.name "${host.name}" is used twice. Give each host its own name.`);
    }
    const { openapi, reference } = host;
    const isFile = typeof openapi === 'string' && !/^https?:\/\//i.test(openapi);
    return {
      ...host,
      openapi: isFile ? resolve(directory, openapi) : openapi,
      reference: reference && resolve(directory, reference),
      baseUrl: host.baseUrl?.replace(/\/+$/, ''),
      auth: env ? resolveAuth(host.auth, `${where}.auth`, env) : { type: 'none' },
    };
  });
}

function resolveAuth(auth: HostFile['auth'], where: string, env: Environment): HostAuth {
  function secret(key: string, variable: string, { mayBeEmpty = false, inHeader = false } = {}): string {
    // A secret mounted from a file usually ends in a line break.
    const value = env[variable]?.replace(/\r?\n$/, '');
    // People paste the secret where its variable's name belongs, so only a conventional name is repeated.
    const named = /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^[A-Z]{1,16}$/.test(variable) ? variable : 'a variable';
    if (value === undefined || (value === '' && !mayBeEmpty)) {
      throw new StartError(`${where}.${key} names ${named}, which is not set. Export it, then start again.`);
    }
    if (inHeader && !/^[\x20-\x7e]+$/.test(value)) {
      throw new StartError(
        `${where}.${key} names ${named}, whose value cannot go in a header. Use one line of ASCII.`,
      );
    }
    return inHeader ? value.trim() : value;
  }

  switch (auth.type) {
    case 'bearer':
      return { type: auth.type, token: secret('tokenEnv', auth.tokenEnv, { inHeader: true }) };
    case 'api-key': {
      const value = secret('valueEnv', auth.valueEnv, { inHeader: auth.in === 'header' });
      return { type: auth.type, in: auth.in, name: auth.name, value };
    }
    case 'basic':
      return {
        type: auth.type,
        username: secret('usernameEnv', auth.usernameEnv, { mayBeEmpty: true }),
        password: secret('passwordEnv', auth.passwordEnv, { mayBeEmpty: true }),
      };
    case 'oauth2-client-credentials':
      return {
        type: auth.type,
        tokenUrl: auth.tokenUrl,
        scopes: auth.scopes,
        clientId: secret('clientIdEnv', auth.clientIdEnv),
        clientSecret: secret('clientSecretEnv', auth.clientSecretEnv),
      };
    case 'run-jwt':
      return { type: auth.type, secret: secret('secretEnv', auth.secretEnv) };
    default:
      return auth;
  }
}
