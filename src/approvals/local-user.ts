import type { Visitor } from '../web/index.js';

/** Whoever started this process. They hold the secret key and the database, so they may decide anything. */
export function localUser(): Visitor {
  const login = process.env.USER ?? process.env.USERNAME;
  return { name: login ? `local:${login}` : 'local', isAdmin: true };
}
