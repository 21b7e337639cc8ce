import { readFileSync } from 'node:fs';
import { errorIndex } from './error-index.js';

test('docs/errors.md is what "npm run docs:errors" makes from the catalog', () => {
  expect(readFileSync('docs/errors.md', 'utf8')).toBe(errorIndex());
});
