/** It has a file of its own so that tests, which run the sources, can point it at the compiled program. */
export const WORKER_FILE = new URL('./worker.js', import.meta.url);
