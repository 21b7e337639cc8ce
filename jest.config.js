import { availableParallelism } from 'node:os';
import { suite } from './test/support/jest-suite.js';

// Tests mostly wait, so every core can have a worker. More than four would use up the database's connections.
export default suite('spec', { maxWorkers: Math.min(4, availableParallelism()) });
