import type { INestApplicationContext } from '@nestjs/common';
import type { Settings } from '../../config/index.js';
import { Reloads } from '../catalog/index.js';

// Ctrl-C under npm arrives twice, once from the terminal and once passed on.
const SAME_SIGNAL_MS = 1000;

/** Stops cleanly on the first SIGINT or SIGTERM, and at once on a later one. */
export function stopOnSignal(stop: () => Promise<unknown>): void {
  let stoppingSince: number | undefined;
  const onSignal = (): void => {
    if (stoppingSince === undefined) {
      stoppingSince = Date.now();
      void stop().then(() => process.exit(0));
    } else if (Date.now() - stoppingSince > SAME_SIGNAL_MS) {
      process.exit(1);
    }
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
}

/** On each SIGHUP, the application takes the hosts and rules that `read` then gives. */
export function reloadOnHangUp(app: INestApplicationContext, read: () => Settings): void {
  const reloads = app.get(Reloads);
  process.on('SIGHUP', () => void reloads.reloadSettings(read));
}
