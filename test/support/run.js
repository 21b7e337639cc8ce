// Runs one TypeScript program from test/, such as the benchmarks: node test/support/run.js FILE [ARGUMENTS]
// It gets the same PostgreSQL and temporary folder as a test does, and both go when it ends.
import 'reflect-metadata';
import { pathToFileURL } from 'node:url';
import setUp from './global-setup.js';
import { built } from './transpile.js';

await setUp({ fsync: 'on' });
globalThis.postgresKeeper.unref();
globalThis.postgresKeeper.channel.unref();
const [program] = process.argv.splice(2, 1);
await import(pathToFileURL(built(program)).href);
