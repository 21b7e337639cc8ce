import { once } from 'node:events';

export default async function tearDown() {
  const exited = once(globalThis.postgresKeeper, 'exit');
  globalThis.postgresKeeper.disconnect();
  await exited;
}
