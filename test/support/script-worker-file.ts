import { built } from './processes.js';

// Jest puts this in the place of src/scripts/sandbox/worker-file.ts, since a thread cannot load TypeScript.
export const WORKER_FILE = built('src/scripts/sandbox/worker.ts');
