import { once } from 'node:events';
import tearDownPostgres from '../support/global-teardown.js';

export default async function tearDown() {
  const exited = once(globalThis.serversKeeper, 'exit');
  globalThis.serversKeeper.disconnect();
  await exited;
  await tearDownPostgres();
}
