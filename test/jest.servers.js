import { suite } from './support/jest-suite.js';

export default suite('servers', {
  globalSetup: '<rootDir>/test/servers/global-setup.js',
  globalTeardown: '<rootDir>/test/servers/global-teardown.js',
  testTimeout: 120_000,
});
