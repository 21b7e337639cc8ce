import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const rootDir = join(import.meta.dirname, '../..');
const readJson = (...path) => JSON.parse(readFileSync(join(rootDir, ...path), 'utf8'));

/** The Jest settings for the tests whose names end in `.${suffix}.ts`. */
export function suite(suffix, overrides = {}) {
  return {
    id: 'hatchway', // names the cache, which the suites share
    rootDir,
    roots: ['src', 'config', 'test', 'examples'].map((folder) => join(rootDir, folder)).filter(existsSync),
    testMatch: [`**/*.${suffix}.ts`],
    transform: {
      '\\.ts$': [
        join(rootDir, 'test/support/jest-transformer.js'),
        { ...readJson('test/support/swc.json'), swcrc: false },
      ],
    },
    testEnvironment: join(rootDir, 'test/support/jest-environment.js'),
    moduleNameMapper: {
      '^(\\.{1,2}/.*)\\.js$': '$1',
    },
    moduleFileExtensions: ['js', 'ts', 'mjs', 'cjs', 'json', 'node'],
    globalSetup: join(rootDir, 'test/support/global-setup.js'),
    globalTeardown: join(rootDir, 'test/support/global-teardown.js'),
    testTimeout: 60_000,
    // On a busy machine a worker with a large heap needs more than Jest's half second to end. A leak is still reported.
    workerGracefulExitTimeout: 10_000,
    ...overrides,
  };
}
