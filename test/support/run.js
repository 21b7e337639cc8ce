// Runs one TypeScript program from test/, such as the benchmarks: node test/support/run.js FILE [ARGUMENTS]
import { pathToFileURL } from 'node:url';
import { built, transpile } from './transpile.js';

transpile();
const [program] = process.argv.splice(2, 1);
await import(pathToFileURL(built(program)).href);
