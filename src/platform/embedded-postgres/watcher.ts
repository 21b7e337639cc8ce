import { execFileSync, spawn } from 'node:child_process';
import { closeSync, constants, existsSync, openSync } from 'node:fs';
import type { Cluster } from './cluster.js';

// Each process that uses the server holds a named pipe open for writing, and one shell reads it. The kernel
// closes a process's end however it dies, so the shell sees end of file when the last one has gone.
const STOP_AT_END_OF_FILE = 'read -r _; exec "$@" </dev/null';

/** Counts this process among the server's users, if a watcher is there. Closing the descriptor leaves. */
export function joinWatcher(pipe: string): number | undefined {
  try {
    return openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (['ENXIO', 'ENOENT'].includes((error as NodeJS.ErrnoException).code!)) return undefined;
    throw error;
  }
}

/** Starts a watcher, with this process as the server's first user. */
export function startWatcher(pipe: string, cluster: Cluster): number {
  if (!existsSync(pipe)) execFileSync('mkfifo', ['-m', '600', pipe]);
  const reader = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(pipe, constants.O_WRONLY);
  // Detached, so that Ctrl-C reaches only Hatchway, which needs the database to finish its writes.
  spawn('sh', ['-c', STOP_AT_END_OF_FILE, 'hatchway-postgres-watcher', ...cluster.stopCommand], {
    ...cluster.installation.runAs,
    detached: true,
    stdio: [reader, 'ignore', 'ignore'],
  }).unref();
  closeSync(reader);
  return writer;
}
