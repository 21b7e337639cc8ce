import { setFlagsFromString } from 'node:v8';
import type { Settings } from '../../config/index.js';
import { createApp, listen } from '../app/index.js';
import { reloadOnHangUp, stopOnSignal } from './signals.js';

/** `read` gives the settings, at start and after each SIGHUP. */
export async function serve(read: () => Settings): Promise<void> {
  // V8 would take some of a call's objects for lasting ones. Each would then keep the whole call until a full collection.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const settings = read();
  const app = await createApp(settings);
  const url = await listen(app, settings.listen);
  stopOnSignal(() => app.close());
  reloadOnHangUp(async () => app, read);
  console.log(`Hatchway is listening on ${url}, with Swagger UI at ${url}/docs`);
  if (!process.env.HATCHWAY_ADMIN_TOKEN) console.log(`The admin token is in ${settings.dataDir}/admin-token`);
}
