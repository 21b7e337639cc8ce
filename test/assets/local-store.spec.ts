import { existsSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '../../config/index.js';
import { LocalStore } from '../../src/assets/stores/local-store.js';
import { storeContract } from './store-contract.js';

// On Linux /dev/shm is a file system of its own, where the store has to copy instead of link.
describe.each([tmpdir(), '/dev/shm'].filter((parent) => existsSync(parent)))(
  'the local store in %s',
  (parent) => {
    const dataDir = mkdtempSync(join(parent, 'hatchway-store-'));
    const store = new LocalStore({ dataDir, storage: { type: 'local' } } as Settings);
    afterAll(() => rmSync(dataDir, { recursive: true }));

    storeContract(
      () => store,
      async () => readdirSync(join(dataDir, 'assets')),
    );

    test('keeps its folder private', () => {
      expect(statSync(join(dataDir, 'assets')).mode & 0o777).toBe(0o700);
    });
  },
);
