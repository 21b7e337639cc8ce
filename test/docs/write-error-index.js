// Writes docs/errors.md from the catalog of errors.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { built, transpile } from '../support/transpile.js';

await transpile();
const { errorIndex } = await import(pathToFileURL(built('test/docs/error-index.ts')).href);
writeFileSync(new URL('../../docs/errors.md', import.meta.url), errorIndex());
