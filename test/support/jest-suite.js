import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const rootDir = join(import.meta.dirname, '../..');
const readJson = (...path) => JSON.parse(readFileSync(join(rootDir, ...path), 'utf8'));

// Jest's own ES module mode cannot load the CommonJS throttler beside Nest, so ES modules are compiled to CommonJS.
const esModules = Object.keys(readJson('package-lock.json').packages)
  .filter((folder) => folder !== '' && existsSync(join(rootDir, folder, 'package.json')))
  .filter((folder) => readJson(folder, 'package.json').type === 'module')
  .map((folder) => folder.split('node_modules/').at(-1));

/** The Jest settings for the tests whose names end in `.${suffix}.ts`. */
export function suite(suffix, overrides = {}) {
  return {
    id: 'hatchway', // names the cache, which the suites share
    rootDir,
    roots: ['src', 'config', 'test', 'examples'].map((folder) => join(rootDir, folder)).filter(existsSync),
    testMatch: [`**/*.${suffix}.ts`],
    transform: {
      '\\.(ts|m?js)$': [
        join(rootDir, 'test/support/jest-transformer.js'),
        { ...readJson('test/support/swc.json'), swcrc: false },
      ],
    },
    transformIgnorePatterns: [`^(?!.*/node_modules/(${esModules.join('|')})/).*/node_modules/.*\\.js$`],
    moduleNameMapper: {
      '^\\./worker-file\\.js$': '<rootDir>/test/support/script-worker-file.ts',
      '^(\\.{1,2}/.*)\\.js$': '$1',
      '^hatchway$': '<rootDir>/src/index.ts',
      '^hatchway/client$': '<rootDir>/src/client/index.ts',
    },
    moduleFileExtensions: ['js', 'ts', 'mjs', 'cjs', 'json', 'node'],
    // Reading a global from Jest's sandbox is many times slower than reading a variable.
    sandboxInjectedGlobals: ['Array', 'JSON', 'Map', 'Math', 'Number', 'Object', 'Reflect', 'Set', 'String'],
    setupFiles: ['reflect-metadata'],
    globalSetup: join(rootDir, 'test/support/global-setup.js'),
    globalTeardown: join(rootDir, 'test/support/global-teardown.js'),
    testTimeout: 60_000,
    // On a busy machine a worker with a large heap needs more than Jest's half second to end. A leak is still reported.
    workerGracefulExitTimeout: 10_000,
    ...overrides,
  };
}
